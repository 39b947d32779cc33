package model

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

func (s *SOM) fit(ctx context.Context, j *job) (Network, trainers.Result, error) {
	grid, start, err := s.layOut(j)
	if err != nil {
		return nil, trainers.Result{}, err
	}
	if err := s.chooseSchedule(ctx, j, grid, start); err != nil {
		return nil, trainers.Result{}, err
	}
	if grid.Units() > j.train.x.Rows {
		j.warn("the map has %d units for only %d rows, so many will stay empty: a smaller --grid would suit", grid.Units(), j.train.x.Rows)
	}
	n, result, err := s.learn(ctx, j, grid, start, j.train.x, j.loop(s.Schedule), j.shuffler(s.Schedule))
	return n, result, err
}

// learn trains a map on the rows x.
func (s *SOM) learn(ctx context.Context, j *job, grid layers.Grid, start, x graph.Matrix, loop trainers.Loop, shuffle *rand.Rand) (*SOMNetwork, trainers.Result, error) {
	layer := layers.NewCompetitive(start)
	layer.Metric = layers.Metric(s.Distance)
	layer.SkipBlanks = slices.ContainsFunc(j.preparation.Inputs, func(f table.Feature) bool { return f.Blanks > 0 })
	k := trainers.Kohonen{
		Layer: layer, Grid: grid, Neighbourhood: layers.Neighbourhood(s.Neighbourhood),
		Radius: trainers.Span{From: *s.Radius, To: *s.FinalRadius}, Decay: trainers.Decay(s.Decay), Epochs: s.Epochs,
	}
	var trainer trainers.Trainer
	var err error
	if s.Trainer == "online" {
		k.Rate = trainers.Span{From: s.Rate, To: *s.FinalRate}
		trainer, err = k.Online(j.Runtime(), x, shuffle)
	} else {
		loop.Warmup = 1 // its first loss is that of the start, which the first update smooths away
		trainer, err = k.Batch(j.Runtime(), x)
	}
	if err != nil {
		return nil, trainers.Result{}, err
	}
	if s.Tolerance != nil {
		trainer = trainers.UntilStill(trainer, layer.Weights, *s.Tolerance)
	}
	result, err := loop.Run(ctx, trainer)
	layer.SkipBlanks = true // whatever the training rows had, later ones may have blanks
	return &SOMNetwork{Layer: *layer, Grid: grid}, result, err
}

// layOut settles the grid, and returns it with the units' starting places.
func (s *SOM) layOut(j *job) (grid layers.Grid, start graph.Matrix, err error) {
	x := j.train.x
	var plane trainers.Plane
	if s.Grid == "" || s.Init == "pca" {
		if plane, err = trainers.PrincipalPlane(x, j.Random("plane")); err != nil {
			return grid, start, err
		}
	}
	if s.Grid == "" {
		s.Grid = s.gridFor(x.Rows, plane)
	}
	if grid, err = s.grid(); err != nil {
		return grid, start, err
	}
	s.Grid = fmt.Sprintf("%dx%d", grid.Cols, grid.Rows)
	// The weights and their sums in several graphs, a block of rows' distances, and a neighbourhood's two factors.
	cells := float64(grid.Units())*(16*float64(x.Cols)+1024) + 4*float64(grid.Cols*grid.Cols+grid.Rows*grid.Rows)
	what := fmt.Sprintf("a map of %s units on %d inputs", s.Grid, x.Cols)
	if err := memory.Check(8*cells, what, "use a smaller --grid"); err != nil {
		return grid, start, err
	}
	switch s.Init {
	case "pca":
		return grid, plane.Start(grid), nil
	case "rows":
		return grid, trainers.RowsStart(x, grid.Units(), j.Random("start")), nil
	case "midpoint":
		return grid, trainers.MidpointStart(x, grid.Units()), nil
	}
	units, err := j.readUnits(s.Weights, false)
	if err == nil && units.x.Rows != grid.Units() {
		err = fmt.Errorf("%s has %d rows, and a grid of %s needs one for each of its %d units", s.Weights, units.x.Rows, s.Grid, grid.Units())
	}
	return grid, units.x, err
}

// unitsFor is the SOM Toolbox's rule of 5√rows units, but no more than there are rows, or than a plot can show.
func unitsFor(rows int) float64 { return min(5*math.Sqrt(float64(rows)), 0.8*float64(rows), 2500) }

// gridFor shapes the map like the data's principal plane, up to three times as wide as it is high.
func (s *SOM) gridFor(rows int, plane trainers.Plane) string {
	aspect := 1.0
	if plane.Deviations[0] > 0 {
		aspect = min(plane.Deviations[0]/plane.Deviations[1], 3)
	}
	if s.Topology == "hex" {
		aspect *= math.Sqrt(0.75)
	}
	units := unitsFor(rows)
	height := max(1, int(math.Round(math.Sqrt(units/aspect))))
	if s.Torus && s.Topology == "hex" {
		height += height % 2
	}
	return fmt.Sprintf("%dx%d", max(1, int(math.Round(units/float64(height)))), height)
}

// readUnits reads a table of starting units or prototypes, in the user's units, and encodes it as the rows are.
func (j *job) readUnits(path string, labelled bool) (examples, error) {
	t, err := table.ReadFile(path, table.Options{})
	if err != nil {
		return examples{}, err
	}
	p := *j.preparation
	if p.KeepMissing = true; !labelled {
		p.Targets = nil
	}
	units, err := encode(&p, t, nil, graph.Runtime{})
	if err != nil {
		return examples{}, err
	}
	for row := range units.x.Rows {
		if slices.ContainsFunc(graph.Row[float64](units.x, row), math.IsNaN) || labelled && units.labels[row] < 0 {
			return examples{}, fmt.Errorf("%s, line %d: a cell is blank, or holds a category or class that the training rows lack", path, t.Line(row))
		}
	}
	return units, nil
}
