// Package continuation finds fixed points x = f(x, param) and traces them as the parameter varies.
//
//   - [Problem.FindFixedPoint] returns the fixed point that iteration converges to.
//   - [Problem.Trace] follows it by pseudo-arclength continuation, and locates folds and branch points.
//   - [FindCrossings] locates first-order transitions among traced branches, and [FindZeros] the zeros of an observable.
//   - [FoldProblem] traces a fold in a second parameter.
//   - [FoldTracker] is a cheaper method for a curve that is known to have a single fold.
//
// Two diagonal scalings make the results independent of the caller's units. Residuals, Jacobians and
// Newton steps are relative to the scale of each variable, which is its typical magnitude. Arclength
// is relative to the unit of each variable, which is the range that it has covered on the branch.
package continuation
