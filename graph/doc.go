// Package graph builds gorgonia graphs and runs them fast.
//
// A [Builder] adds nodes to a graph. A [Plan] names the nodes that go in, the nodes that come out and
// the parameters that a run replaces. A [Machine] carries the plan out, either as a compiled list of
// vector kernels or on gorgonia's own tape machine, which is the reference for the compiler.
//
// Every value is a scalar or a matrix. Examples are rows, and weights are stored inputs × units.
package graph
