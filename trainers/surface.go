package trainers

import (
	"context"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
)

// Work on all the rows goes in blocks of at most so many, so that its memory does not grow with them.
const mostBlockRows = 512

// surface is an objective as a function of one long vector of weights. It compiles each graph on first use.
type surface struct {
	Objective
	runtime           graph.Runtime
	training          bool // dropout is on
	params            []*graph.Param
	memory            []graph.Matrix // of params
	decay             []float64      // for each weight; nil for none
	forward, backward *sweep
}

func newSurface(o Objective, runtime graph.Runtime, decay float64) *surface {
	s := &surface{Objective: o, runtime: runtime, params: o.params()}
	for _, p := range s.params {
		s.memory = append(s.memory, p.Matrix())
	}
	if decay > 0 {
		s.setDecay(decay)
	}
	return s
}

func (s *surface) setDecay(decay float64) {
	s.decay = s.decay[:0]
	for _, p := range s.params {
		strength := decay
		if p.Name == layers.BiasName {
			strength = 0
		}
		for range p.Data() {
			s.decay = append(s.decay, strength)
		}
	}
}

// read appends the parameters' present values to a vector.
func (s *surface) read(vector []float64) []float64 { return pack(vector, s.memory...) }

func (s *surface) penalty(weights []float64) (total float64) {
	for i, decay := range s.decay {
		total += decay * weights[i] * weights[i] / 2
	}
	return total
}

// loss returns the loss at the weights, without the penalty.
func (s *surface) loss(ctx context.Context, weights []float64) (total float64, err error) {
	if s.forward == nil {
		s.forward, err = s.sweep(s.blockRows(mostBlockRows), func(b *graph.Builder, in batchNodes) []*graph.Node {
			return []*graph.Node{s.cost(b, in)}
		})
		if err != nil {
			return 0, err
		}
	}
	err = s.forward.each(ctx, weights, func(_, _ int) error {
		err := s.forward.machine.Run()
		total += s.forward.outputs[0].At(0, 0)
		return err
	})
	return total, err
}

// point is a vector of weights with what is known there.
type point struct {
	weights  []float64
	loss     float64
	value    float64   // the loss and the penalty
	gradient []float64 // of the value
}

// evaluate fills in a point from its weights. A point whose gradient is nil gets none.
func (s *surface) evaluate(ctx context.Context, p *point) (err error) {
	if p.gradient == nil {
		p.loss, err = s.loss(ctx, p.weights)
	} else {
		err = s.differentiate(ctx, p)
	}
	p.value = p.loss + s.penalty(p.weights)
	return err
}

func (s *surface) differentiate(ctx context.Context, p *point) (err error) {
	if s.backward == nil {
		s.backward, err = s.sweep(s.blockRows(mostBlockRows), func(b *graph.Builder, in batchNodes) []*graph.Node {
			cost := s.cost(b, in)
			return append([]*graph.Node{cost}, s.gradients(b, in, cost)...)
		})
		if err != nil {
			return err
		}
	}
	p.loss = 0
	clear(p.gradient)
	for i, decay := range s.decay {
		p.gradient[i] = decay * p.weights[i]
	}
	return s.backward.each(ctx, p.weights, func(_, _ int) error {
		err := s.backward.machine.Run()
		p.loss += s.backward.outputs[0].At(0, 0)
		accumulate(p.gradient, s.backward.outputs[1:])
		return err
	})
}

// blockRows cuts the rows into blocks that are nearly equal.
func (s *surface) blockRows(most int) int {
	blocks := (s.X.Rows + most - 1) / most
	return (s.X.Rows + blocks - 1) / blocks
}

// sweep is a graph that takes all of an objective's rows, a block at a time.
type sweep struct {
	Objective
	machine            graph.Machine
	x, targets, factor graph.Matrix
	weights, outputs   []graph.Matrix
	loaded             int // the first row of the block in the machine, or −1
}

func (s *surface) sweep(rows int, build func(*graph.Builder, batchNodes) []*graph.Node) (*sweep, error) {
	b := s.runtime.Builder()
	b.Training = s.training
	in := s.batch(b, rows)
	in.factor = b.Input("factor", rows, 1)
	for _, p := range s.params {
		b.Variable(p)
	}
	outputs := build(b, in)
	machine, err := s.runtime.Machine(b, outputs...)
	if err != nil {
		return nil, err
	}
	w := &sweep{Objective: s.Objective, machine: machine, loaded: -1}
	w.x, w.targets, w.factor = machine.Matrix(in.x), machine.Matrix(in.targets), machine.Matrix(in.factor)
	for _, p := range s.params {
		w.weights = append(w.weights, machine.Matrix(b.Param(p)))
	}
	for _, n := range outputs {
		w.outputs = append(w.outputs, machine.Matrix(n))
	}
	return w, nil
}

// each gives the machine the weights, and then each block of rows in turn for visit to run.
func (w *sweep) each(ctx context.Context, weights []float64, visit func(start, rows int) error) error {
	unpack(w.weights, weights)
	for start := 0; start < w.X.Rows; start += w.x.Rows {
		rows := min(w.x.Rows, w.X.Rows-start)
		if start != w.loaded {
			w.load(start, rows)
		}
		if err := visit(start, rows); err != nil {
			return err
		}
		if start > 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (w *sweep) load(start, rows int) {
	w.x.CopyFrom(w.X.Block(start, 0, rows, w.X.Cols))
	w.targets.CopyFrom(w.Targets.Block(start, 0, rows, w.Targets.Cols))
	share := w.rowShare(w.X.Rows)
	for i := range rows {
		w.factor.Set(i, 0, share*w.rowWeight(start+i))
	}
	w.factor.Block(rows, 0, w.factor.Rows-rows, 1).Fill(0)
	w.loaded = start
}

// pack appends the matrices to a vector, row after row.
func pack(vector []float64, matrices ...graph.Matrix) []float64 {
	for _, m := range matrices {
		start, size := len(vector), m.Rows*m.Cols
		vector = slices.Grow(vector, size)[:start+size]
		graph.ViewSlice(vector[start:], m.Rows, m.Cols).CopyFrom(m)
	}
	return vector
}

// unpack undoes pack.
func unpack(matrices []graph.Matrix, vector []float64) {
	for _, m := range matrices {
		m.CopyFrom(graph.ViewSlice(vector, m.Rows, m.Cols))
		vector = vector[m.Rows*m.Cols:]
	}
}

// accumulate adds the matrices to a vector that is laid out as pack lays it out.
func accumulate(vector []float64, matrices []graph.Matrix) {
	for _, m := range matrices {
		for i := range m.Rows {
			for j := range m.Cols {
				vector[j] += m.At(i, j)
			}
			vector = vector[m.Cols:]
		}
	}
}
