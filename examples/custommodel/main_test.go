package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
)

// In the limits of its bound, the rule is the clipped one and the Hebb rule.
func TestCopyRunsInAnotherModule(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("it builds a program with the go command")
	}
	root, directory := check.Must(filepath.Abs("../..")), t.TempDir()
	const library = "github.com/assocmem/assocmem"
	module := strings.Replace(string(check.Must(os.ReadFile("../../go.mod"))), library, "example.org/copy", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", library, root)
	for name, content := range map[string][]byte{
		"go.mod": []byte(module), "go.sum": check.Must(os.ReadFile("../../go.sum")), "main.go": check.Must(os.ReadFile("main.go")),
	} {
		if err := os.WriteFile(filepath.Join(directory, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "go", "run", ".", "-bounds", "1e-9,10")
	command.Dir, command.Env = directory, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	rows := strings.Split(string(output), "\n")
	for i, rule := range []dam.Rule{dam.Clipped{}, nil} {
		var bound, capacity, global, alpha, theory, simulated, stdErr float64
		check.Must(fmt.Sscanf(rows[i+1], "%g %g %g %g %g %g ± %g", &bound, &capacity, &global, &alpha, &theory, &simulated, &stdErr))
		check.Close(t, "capacity", capacity, check.Must(dam.Boundaries{P: 2, T: 0.2, Rule: rule}.Solve()).Retrieval, 1e-8)
		check.Close(t, "simulated overlap", simulated, theory, 4*stdErr+1e-3)
	}
}
