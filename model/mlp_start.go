package model

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/table"
	"github.com/gnn/gnn/trainers"
)

// The limits of a network's size.
const (
	MaxHiddenLayers = 64
	MaxMLPWeights   = 200_000_000
)

// roles gives a resumed model's columns the roles that they had.
func (m *MLP) roles(roles *table.Roles) (err error) {
	if m.Resume == "" {
		return nil
	}
	if err := settings.Unused(m, "--resume", "weights", "init"); err != nil {
		return err
	}
	if m.resumed, err = Load(m.Resume); err != nil {
		return err
	}
	if _, same := m.resumed.Method.(*MLP); !same {
		return settings.Errorf("%s holds a network of the method %s, and not mlp", m.Resume, m.resumed.Method.Name())
	}
	p := m.resumed.Preparation
	if roles.Target == nil {
		roles.Target = table.FeatureNames(p.Targets)
	}
	if roles.Inputs == nil && roles.Ignore == nil {
		roles.Inputs = table.FeatureNames(p.Inputs)
	}
	roles.Task = cmp.Or(roles.Task, p.Task)
	return nil
}

// sameColumns reports whether the features would be read from the named columns of the table.
func sameColumns(t *table.Table, names []string, features []table.Feature) bool {
	return len(names) == len(features) && !slices.ContainsFunc(features, func(feature table.Feature) bool {
		column, err := t.Column(feature.Name)
		return err != nil || !slices.Contains(names, column.Name)
	})
}

// inherit takes what the call leaves open from the resumed model. Its trainer's settings come only with that trainer.
func (m *MLP) inherit(j *job) error {
	saved, options, p := m.resumed.Method.(*MLP), m.resumed.Options, m.resumed.Preparation
	if !sameColumns(j.table, j.schema.Inputs, p.Inputs) || !sameColumns(j.table, j.schema.Targets, p.Targets) || j.schema.Task != p.Task {
		return settings.Errorf("--resume keeps the model's columns and task: leave out --target, --inputs, --ignore and --task")
	}
	for _, name := range []string{"hidden", "activation", "output"} {
		now, _ := settings.Find(m, name)
		if then, _ := settings.Find(saved, name); now.IsSet() && now.Text() != then.Text() {
			return settings.Errorf("--resume keeps the model's --%s %s: leave it out", name, then.Text())
		}
	}
	if j.Scale != "" && j.Scale != options.Scale {
		return settings.Errorf("--resume keeps the model's --scale %s: leave it out", options.Scale)
	}
	sizes := m.resumed.Network.(*MLPNetwork).Sizes()
	m.Hidden, m.Activation, m.Output = sizes[1:len(sizes)-1], saved.Activation, saved.Output
	// The same seed and share hold out the same rows as before.
	m.Balance, j.Seed, j.preparation = m.Balance || saved.Balance, cmp.Or(j.Seed, options.Seed), p
	j.defaults(options.Scale, options.Dtype, m.resumed.heldShare())
	if m.Trainer == "" || m.Trainer == saved.Trainer {
		m.Trainer, m.Loss, m.Batch = saved.Trainer, cmp.Or(m.Loss, saved.Loss), cmp.Or(m.Batch, saved.Batch)
		m.Epochs, m.Rate, m.Momentum = cmp.Or(m.Epochs, saved.Epochs), cmp.Or(m.Rate, saved.Rate), cmp.Or(m.Momentum, saved.Momentum)
		m.RateSchedule, m.Dropout, m.Decay = cmp.Or(m.RateSchedule, saved.RateSchedule), cmp.Or(m.Dropout, saved.Dropout), cmp.Or(m.Decay, saved.Decay)
		if m.Batch != FullBatch {
			m.Order = cmp.Or(m.Order, saved.Order)
		}
		if j.validates() {
			m.Patience = cmp.Or(m.Patience, saved.Patience)
		}
	}
	return nil
}

// heldShare returns the share of its table that a perceptron held out. One that was then cross-validated
// has its Validation left open, but the shares that gnn chooses have one digit, so the row counts tell.
func (m *Model) heldShare() float64 {
	if m.Options.Validation != nil {
		return *m.Options.Validation
	}
	return settings.Significant(1, share(m.Training.Rows-m.Training.Train.Rows, m.Training.Rows))
}

// readWeights reads the file of starting weights, which also settles the hidden layers.
func (m *MLP) readWeights() error {
	if err := settings.Unused(m, "--weights", "init"); err != nil {
		return err
	}
	file, err := os.Open(m.Weights)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if m.given, err = layers.ReadDense(file, m.Hidden); err != nil {
		return fmt.Errorf("%s: %w", m.Weights, err)
	}
	sizes := (&MLPNetwork{Layers: m.given}).Sizes()
	m.Hidden = sizes[1 : len(sizes)-1]
	return nil
}

// startingNetwork settles the last settings, and returns the network as it is before training.
func (m *MLP) startingNetwork(j *job) (*MLPNetwork, error) {
	sizes := m.chooseShape(j)
	m.choosePace(j, sizes)
	if err := m.checkSize(j, sizes); err != nil {
		return nil, err
	}
	n := &MLPNetwork{Layers: m.given, Classes: len(j.preparation.Classes())}
	switch {
	case m.resumed != nil:
		n = m.resumed.Network.(*MLPNetwork)
		if row := slices.Index(j.train.labels, -1); row >= 0 {
			return nil, fmt.Errorf("line %d has a class that %s does not know: train a new model", j.table.Line(j.train.rows[row]), m.Resume)
		}
	case m.given != nil:
		for _, layer := range n.Layers {
			layer.Activation = m.Activation
		}
		if n.top().Activation = m.Output; n.check(j.preparation) != nil {
			return nil, fmt.Errorf("%s holds a %s network, and the table needs %s", m.Weights, n.Sizes().join("-"), sizes.join("-"))
		}
	default:
		n.Layers = m.randomLayers(j, sizes)
	}
	return n, m.checkReach(j)
}

func (m *MLP) randomLayers(j *job, sizes Sizes) (all []*layers.Dense) {
	random := j.Random("weights")
	var lo, hi []float64
	if m.Init == nguyenWidrowInit {
		lo, hi = columnRanges(j.train.x)
	}
	for i, units := range sizes[1:] {
		layer := layers.NewDense(sizes[i], units, m.Activation, random)
		if i == len(m.Hidden) {
			layer.Activation = m.Output
		}
		if m.Init == heInit && i < len(m.Hidden) {
			layer.He(random)
		} else if m.Init == nguyenWidrowInit {
			layer.NguyenWidrow(lo, hi, random)
			least, most := layer.Activation.Range()
			lo, hi = slices.Repeat([]float64{least}, units), slices.Repeat([]float64{most}, units)
		}
		all = append(all, layer)
	}
	return all
}

// An epoch of lm with more multiplications than this takes minutes.
const mostLMWork = 2e12

func (m *MLP) checkSize(j *job, sizes Sizes) error {
	weights, units := sizes.weightCount(), 0.0
	for _, size := range sizes {
		units += float64(size)
	}
	what := fmt.Sprintf("a %s network of %.0f weights", sizes.join("-"), weights)
	work := float64(j.train.x.Rows) * float64(sizes[len(sizes)-1]) * weights * weights
	switch {
	case weights > MaxMLPWeights:
		return settings.Errorf("%s is past the limit of %d: use a smaller --hidden", what, MaxMLPWeights)
	case m.leastSquares() && weights > trainers.MaxLMWeights:
		return settings.Errorf("%s is too large for %s, which takes %d: use --trainer scg or adam", what, m.Trainer, trainers.MaxLMWeights)
	case m.leastSquares() && work > mostLMWork:
		return settings.Errorf("%s is too large for %s on %d rows, where each epoch would take minutes: use --trainer scg or adam", what, m.Trainer, j.train.x.Rows)
	}
	// Bytes for a weight: its own 8, and its copies, gradient and trainer's state.
	size, state := float64(j.Runtime().Dtype().Size()), 8.0
	switch {
	case m.Trainer == trainers.LBFGS:
		state += 8 * 40
	case m.Batch == FullBatch:
		state += 8 * 8
	}
	classes := len(j.preparation.Classes())
	targets := float64(j.train.x.Rows+j.held.x.Rows) * float64(classes) * size
	if err := memory.Check(targets, fmt.Sprintf("fitting %d classes to %d rows", classes, j.train.x.Rows), "train on fewer rows or classes, or use lvq"); err != nil {
		return err
	}
	rows := float64(min(max(int(m.Batch), 512), j.train.x.Rows))
	return memory.Check(targets+weights*(state+7*size)+4*rows*units*size, what, "use a smaller --hidden or --batch")
}

// checkReach tells of targets that the output units cannot give.
func (m *MLP) checkReach(j *job) error {
	lo, hi := m.Output.Range()
	for _, target := range j.preparation.Targets {
		least, most := target.Apply(target.Min), target.Apply(target.Max)
		if j.schema.Task == table.Classify || least >= lo-1e-9 && most <= hi+1e-9 {
			continue
		}
		trouble := fmt.Sprintf("a %s output cannot reach %s, which runs from %.4g to %.4g as scaled: use --scale 0.1:0.9 or --output linear", m.Output, target.Name, least, most)
		if m.Loss == trainers.CrossEntropy {
			return SettingError(trouble)
		}
		j.warn("%s", trouble)
	}
	return nil
}
