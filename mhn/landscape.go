package mhn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// A Landscape says where some starts end at one β.
type Landscape struct {
	Beta   float64
	Points []FixedPoint // The distinct ends, in the order in which the starts reach them.
	Ends   []int        // Start i ends at Points[Ends[i]].

	MeanEntropy      float64 // H(W), averaged over the starts.
	MeanPointEntropy float64 // H(W), averaged over the distinct points that they reach.
}

// Counts returns the number of starts that end at each point.
func (l Landscape) Counts() []int {
	counts := make([]int, len(l.Points))
	for _, end := range l.Ends {
		counts[end]++
	}
	return counts
}

func newLandscape(beta float64, points []FixedPoint, ends []int) Landscape {
	l, reachedCount := Landscape{Beta: beta, Points: points, Ends: ends}, 0
	for i, count := range l.Counts() {
		if count > 0 {
			l.MeanEntropy += float64(count) * points[i].Entropy
			l.MeanPointEntropy, reachedCount = l.MeanPointEntropy+points[i].Entropy, reachedCount+1
		}
	}
	l.MeanEntropy /= float64(len(ends))
	l.MeanPointEntropy /= float64(reachedCount)
	return l
}

// A landscapeJob takes the same starts to their fixed points at each of some β.
type landscapeJob struct {
	*Network
	betas       []float64
	startCount  int
	start       func(i int) distance.Point // for a single β; nil means the patterns
	known       []FixedPoint               // for a single β
	omitWeights bool
	workers     int
	progress    func(done, total int)
}

// pilotStarts are taken at every β before any is finished, if the result might not fit in memory.
const pilotStarts = 512

func (j landscapeJob) solve(ctx context.Context) ([]Landscape, error) {
	workerCount, err := resolveWorkers(j.workers)
	if err = cmp.Or(checkBetas(j.betas...), err, j.checkMemory(float64(len(j.betas)))); err != nil {
		return nil, err
	}
	// The reduction costs about one step from every pattern.
	reduced := &reduction{set: j.set}
	if j.known == nil && j.startCount*len(j.betas)*reductionPaybackSteps >= j.set.Count {
		if reduced, err = j.reduce(ctx, workerCount); err != nil {
			return nil, err
		}
	}
	problem, err := j.newProblem(reduced, workerCount)
	if err != nil {
		return nil, err
	}
	results, err := j.findEnds(ctx, problem)
	if err != nil {
		return nil, err
	}
	landscapes := make([]Landscape, len(j.betas))
	for i, beta := range j.betas {
		points, err := j.exportKnown(ctx, problem, workerCount)
		if err != nil {
			return nil, err
		}
		found, err := j.exportPoints(ctx, reduced, beta, results[i].Points[len(j.known):], j.omitWeights, workerCount)
		if err != nil {
			return nil, err
		}
		landscapes[i], results[i] = newLandscape(beta, append(points, found...), results[i].Ends), fixedpoint.Result{}
	}
	return landscapes, nil
}

// newProblem returns the problem without its β.
func (j landscapeJob) newProblem(r *reduction, workerCount int) (problem fixedpoint.Problem, err error) {
	problem = fixedpoint.Problem{Set: r.set, StartCount: j.startCount, Workers: workerCount, Progress: parallel.NewCounter(len(j.betas)*j.startCount, j.progress)}
	switch {
	case j.start == nil:
	case problem.Set == j.set:
		problem.Start = func(i int) (distance.Point, int) { return j.start(i), -1 }
	case r.columns != nil:
		problem.Start = func(i int) (distance.Point, int) { return r.gather(j.start(i)), -1 }
	default:
		// The first step takes a start into the span of the patterns.
		problem.Start = func(i int) (distance.Point, int) {
			weights := make([]float64, j.set.Count)
			j.set.NewState(j.betas[0], nil).Weights(weights, j.start(i), 0)
			return problem.Set.WeightedPoint(weights), -1
		}
	}
	problem.Known, err = j.importPoints(j.known, j.betas[0])
	return problem, err
}

// findEnds solves the problem at each β, and stops as soon as the fixed points are sure not to fit.
func (j landscapeJob) findEnds(ctx context.Context, problem fixedpoint.Problem) ([]fixedpoint.Result, error) {
	solvers, results := make([]*fixedpoint.Solver, len(j.betas)), make([]fixedpoint.Result, len(j.betas))
	mayNotFit, pointCounts, total := j.checkMemory(float64(len(j.betas))*float64(j.startCount+len(j.known))) != nil, make([]float64, len(j.betas)), 0.0
	advance := func(i, endCount int) (err error) {
		if solvers[i] == nil {
			problem.Beta = j.betas[i]
			solvers[i], err = problem.NewSolver(ctx)
		}
		for err == nil && solvers[i].EndCount() < endCount {
			if err = solvers[i].Round(ctx); err == nil && mayNotFit {
				count := solvers[i].MinPointCount()
				total, pointCounts[i] = total+count-pointCounts[i], count
				err = j.checkMemory(total)
			}
		}
		return err
	}
	for i := 0; mayNotFit && i < len(j.betas); i++ {
		if err := advance(i, min(pilotStarts, j.startCount)); err != nil {
			return nil, err
		}
	}
	for i := range j.betas {
		if err := advance(i, j.startCount); err != nil {
			return nil, err
		}
		results[i], solvers[i] = solvers[i].Result(), nil
	}
	return results, nil
}

// checkMemory refuses a result with the given number of fixed points, if it is too large.
func (j landscapeJob) checkMemory(pointCount float64) error {
	const pointOverhead = 48 // values, for the structures around the vectors
	job := fmt.Sprintf("a result with at least %.0f fixed points among %d patterns", pointCount, j.set.Count)
	values := float64(len(j.betas))*float64(j.startCount) + pointCount*float64(3*j.set.Dimension+pointOverhead)
	if err := checkMemory(job, values, "take fewer starts or values of β at a time"); err != nil || j.omitWeights {
		return err
	}
	return checkMemory(job, values+pointCount*float64(j.set.Count), "set OmitWeights, and use X in place of W")
}

// exportKnown returns copies of the known points, with weights unless they are to be omitted.
func (j landscapeJob) exportKnown(ctx context.Context, problem fixedpoint.Problem, workerCount int) ([]FixedPoint, error) {
	var points []FixedPoint
	var missing, tops []int
	var positions []distance.Point
	for i, p := range j.known {
		if j.omitWeights {
			p.W = nil
		} else if p.W == nil {
			missing, positions, tops = append(missing, i), append(positions, problem.Known[i].Point), append(tops, p.Top)
		}
		if p.X == nil {
			p.X = j.coordinates(problem.Known[i].Point)
		}
		points = append(points, p.clone())
	}
	weights, err := j.set.AllWeights(ctx, j.betas[0], positions, tops, workerCount)
	for i, index := range missing {
		points[index].W = weights[i]
	}
	return points, err
}
