package assocmem_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
	"github.com/assocmem/assocmem/replica"
	"github.com/assocmem/assocmem/replica/deep"
)

func newTwoPairNetwork() *mhn.Network {
	return check.Must(mhn.FromRows([][]float64{{0, 0}, {1, 0}, {5, 1}, {5.5, 1}}, mhn.Euclidean))
}

func checkEqual(t *testing.T, name string, actual, expected any) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s is %v after a JSON round trip, expected %v", name, actual, expected)
	}
}

func TestJSONPreservesSpecialValues(t *testing.T) {
	ctx, network := t.Context(), newTwoPairNetwork()
	// Infinities.
	check.JSON(t, check.Must(burgers.Ferromagnet{P: 3}.Solve()))
	check.JSON(t, check.Must(dam.Memory{P: 2, Alpha: 0.05}.Solve()))
	check.JSON(t, check.Must(dam.Mixture{P: 2, Size: 3}.Solve()))
	check.JSON(t, check.Must(mhn.Blocks{Count: 4, Size: 8, Within: 0.7, Between: 0.1}.Solve()))
	// Matrices.
	check.JSON(t, check.Must(patterns.Blocks{Count: 2, Size: 2, Within: 0.7}.Solve()))
	check.JSON(t, check.Must(mhn.PCA{Network: network}.Solve(ctx)))
	check.JSON(t, check.Must(mhn.Comparison{Network: network, Betas: []float64{1, 20}}.Solve(ctx)))
	check.JSON(t, check.Must(mhn.Langevin{Network: network, Beta: 1, Samples: 3}.Solve(ctx)))
	// Complex numbers and embedded results.
	check.JSON(t, replica.Curve{Folds: []replica.Solution{{Eigenvalues: []complex128{1 + 2i, 1 - 2i}}}})
	check.JSON(t, check.Must(replica.PSpin1RSB{P: 3, T: 0.5}.Solve()))
	check.JSON(t, check.Must(mhn.Basins{Network: network, Beta: 2, Samples: 100}.Solve(ctx)))
}

func TestJSONPreservesDiagram(t *testing.T) {
	for _, problem := range []dam.PhaseDiagram{{P: 2}, {P: 4}, {P: 3, Indices: dam.Repeated}} {
		problem.Alphas, problem.Ts = []float64{0.5, 0, 0.02, 3, 0.1, 0.02, 1}, []float64{1.2, 0, 0.4, 3, 0.4}
		diagram := check.Must(problem.Solve(t.Context()))
		decoded := check.JSON(t, diagram)
		for i := range problem.Alphas {
			for j := range problem.Ts {
				describe := func(d dam.Diagram) []any { return []any{d.X(i), d.Y(j), d.Z(i, j), d.Phase(i, j), d.At(i, j)} }
				checkEqual(t, "cell", describe(decoded), describe(diagram))
			}
		}
	}
}

func TestJSONPreservesLayers(t *testing.T) {
	profile := check.Must(deep.Network{Depth: 8, Alpha: 25, Task: deep.TeacherStudent}.Solve(t.Context()))
	correlations := check.Must(deep.Relaxation{Depth: 2, N: 8, M: 8, Sweeps: 4, Samples: 2}.Solve(t.Context()))
	decodedProfile, decodedCorrelations := check.JSON(t, deep.Coexistence{Layered: profile}).Layered, check.JSON(t, correlations)
	for l := range 10 {
		checkEqual(t, "Profile.Bond", decodedProfile.Bond(l), profile.Bond(l))
		checkEqual(t, "Profile.Spin", decodedProfile.Spin(l), profile.Spin(l))
		checkEqual(t, "Correlations.Bond", decodedCorrelations.Bond(l), correlations.Bond(l))
		checkEqual(t, "Correlations.Spin", decodedCorrelations.Spin(l), correlations.Spin(l))
	}
}

func TestJSONPreservesPotential(t *testing.T) {
	potential := check.Must(mhn.EffectivePotential{Network: newTwoPairNetwork()}.Solve(t.Context()))
	checkEqual(t, "Potential", check.JSON(t, potential), potential)
}

func TestJSONPreservesSelection(t *testing.T) {
	for name, overlap := range map[string]func(float64) float64{
		"jump":     func(s float64) float64 { return s + 0.9*math.Sin(2*math.Pi*s)/(2*math.Pi) },
		"kink":     func(s float64) float64 { return max(s, 3*s-0.6) },
		"plateau":  func(s float64) float64 { return min(s, 0.7) },
		"singular": math.Sqrt,
		"constant": func(float64) float64 { return 1 },
	} {
		selection := check.Must(mhn.Continuum{LogSize: func(s float64) float64 { return 8 * (1 - s) }, Overlap: overlap}.Solve())
		decoded := check.JSON(t, check.JSON(t, selection))
		for _, depth := range []float64{0, 1e-9, 1e-4, 0.2999, 0.30001, 0.69999, 0.70001, 0.9, 1} {
			actual, expected := check.Must(decoded.Layer(depth)), check.Must(selection.Layer(depth))
			check.Close(t, fmt.Sprint(name, ": energy at depth ", depth), actual.Energy, expected.Energy, 1e-11)
		}
		for beta := 1.0; beta < 1e4; beta *= 1.3 {
			check.Close(t, fmt.Sprint(name, ": depth at β = ", beta), check.Must(decoded.At(beta)).Depth, check.Must(selection.At(beta)).Depth, 1e-10)
		}
	}
}

func TestNetworksAreRejected(t *testing.T) {
	for _, value := range []any{newTwoPairNetwork(), mhn.Retrieval{Network: newTwoPairNetwork()}, &sim.Network{}} {
		if data, err := json.Marshal(value); err == nil {
			t.Errorf("%T encoded as %s, expected an error", value, data)
		}
	}
}

func TestInconsistentJSONIsRejected(t *testing.T) {
	for text, value := range map[string]any{
		`{"P":2,"Alphas":[0,1],"Ts":[1],"M":[[1]]}`:                                      new(dam.Diagram),
		`{"P":2,"Alphas":[0],"Ts":[1],"M":[[2]],"Q":[[1]],"Phase":[[0]],"Branch":[[0]]}`: new(dam.Diagram),
		`{"Breakpoints":[0,1],"Spin":[[1]],"Bond":[[1]]}`:                                new(deep.Profile),
		`{"Breakpoints":[0,1],"Spin":[[1],[]],"Bond":[[1]]}`:                             new(deep.Profile),
		`{"Layers":[{"Depth":0}],"Sheets":[[0,1]]}`:                                      new(mhn.Selection),
	} {
		if err := json.Unmarshal([]byte(text), value); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%s: error %v, expected ErrInput", text, err)
		}
	}
}

// The first release wrote these files with plain encoding/json, which omits matrices and unexported fields.
func TestReleaseJSONDecodes(t *testing.T) {
	for name, value := range map[string]any{
		"basins": new([]mhn.Basin), "broken_state": new(replica.BrokenState), "diagram": new(dam.Diagram), "potential": new(mhn.Potential),
		"profile": new(deep.Profile), "projection": new(mhn.Projection), "selection": new(mhn.Selection), "set": new(patterns.Set),
	} {
		stored := check.Must(os.ReadFile(filepath.Join("testdata", name+"_v1.json")))
		var before, after any
		if err := errors.Join(json.Unmarshal(stored, value), json.Unmarshal(stored, &before), json.Unmarshal(check.Must(json.Marshal(value)), &after)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		checkContains(t, name, after, before)
	}
}

// checkContains checks that every number, string and boolean in the decoded JSON expected is also in actual.
func checkContains(t *testing.T, path string, actual, expected any) {
	switch expected := expected.(type) {
	case map[string]any:
		for key, value := range expected {
			checkContains(t, path+"."+key, actual.(map[string]any)[key], value)
		}
	case []any:
		for i, value := range expected {
			checkContains(t, path, actual.([]any)[i], value)
		}
	default:
		checkEqual(t, path, actual, expected)
	}
}
