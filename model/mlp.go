package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/trainers"
)

// MLP is the settings of a multilayer perceptron that is trained by backpropagation.
// The zero value chooses them from the table. Once the trainer is named, dropout, decay and a schedule are used only if asked for.
type MLP struct {
	Preset     string            `json:"preset,omitempty" oneof:"newff" help:"start from the defaults of this MATLAB function"`
	Hidden     Sizes             `json:"hidden,omitzero" value:"N,N…" help:"the units in each hidden layer, or none"`
	Activation layers.Activation `json:"activation,omitempty" oneof:"logsig=sigmoid=logistic|bipolar|tansig=tanh|relu=poslin|gelu" help:"the hidden units' function"`
	Output     layers.Activation `json:"output,omitempty" oneof:"linear=purelin|softmax|logsig=sigmoid=logistic|bipolar|tansig=tanh|relu=poslin|gelu" help:"the output units' function"`

	Loss    trainers.ClassicLoss `json:"loss,omitempty" oneof:"mse|half-sse|cross-entropy=crossentropy" help:"what training lowers"`
	Trainer trainers.Algorithm   `json:"trainer,omitempty" oneof:"gd=traingd=sgd|gdm=traingdm|gda=traingda|gdx=traingdx|rp=trainrp=rprop|scg=trainscg|lm=trainlm|br=trainbr|lbfgs=trainbfg=l-bfgs|adam=adamw" help:"how the weights are changed; MATLAB's names, such as trainlm, work too"`
	Schedule
	Batch        Batch                 `json:"batch,omitempty" alias:"batch-size" value:"N|full" help:"the rows in each step of gd, gdm and adam"`
	Momentum     *float64              `json:"momentum,omitempty" below:"1" value:"SHARE" help:"how much of the last change carries into the next, in gd, gdm and gdx"`
	RateSchedule trainers.RateSchedule `json:"schedule,omitempty" oneof:"constant|linear|cosine|exponential|step|one-cycle" help:"how the learning rate changes over the epochs"`
	Gradient     string                `json:"gradient,omitempty" oneof:"autodiff|delta" help:"take the derivatives from gorgonia, or from the hand-derived delta rule"`

	Dropout  *float64 `json:"dropout,omitempty" below:"1" value:"SHARE" help:"the share of the hidden units to silence at each step"`
	Decay    *float64 `json:"decay,omitempty" alias:"weight-decay" value:"STRENGTH" help:"how hard the weights are pulled towards 0"`
	Balance  bool     `json:"balance,omitempty" help:"make each class count equally, however few its rows"`
	Patience *int     `json:"patience,omitempty" value:"EPOCHS" help:"stop after so many epochs with no better validation loss (0 for never)"`

	Init    string `json:"init,omitempty" oneof:"glorot=xavier|he=kaiming|nguyen-widrow=initnw" help:"how the starting weights are drawn"`
	Weights string `json:"weights,omitempty" value:"FILE" help:"starting weights: a line for each unit, its bias last, and a blank line between layers"`
	Resume  string `json:"resume,omitempty" value:"FILE" help:"a saved model to go on training, with its preparation and settings"`

	mlpPlan
}

// The starting weights other than Glorot's.
const (
	heInit           = "he"
	nguyenWidrowInit = "nguyen-widrow"
)

// mlpPlan is what planning leaves for fitting. A trained model's settings have none of it.
type mlpPlan struct {
	resumed     *Model          // what Resume holds
	given       []*layers.Dense // what Weights holds
	chooseDecay bool
	epochsOpen  bool
}

// Name implements [Method].
func (*MLP) Name() string { return "mlp" }

func (*MLP) blank() Network { return &MLPNetwork{} }

// Sizes are the numbers of units in some layers. Nil leaves them open, and an empty list means no layers.
type Sizes []int

// MarshalText spells the sizes as "128,64" or "none".
func (s Sizes) MarshalText() ([]byte, error) {
	if len(s) == 0 {
		return []byte("none"), nil
	}
	return []byte(s.join(",")), nil
}

func (s Sizes) join(separator string) string {
	texts := make([]string, len(s))
	for i, size := range s {
		texts[i] = strconv.Itoa(size)
	}
	return strings.Join(texts, separator)
}

// UnmarshalText reads what MarshalText writes, and MATLAB's "[128 64]".
func (s *Sizes) UnmarshalText(text []byte) error {
	if *s = (Sizes{}); string(text) == "none" || string(text) == "0" {
		return nil
	}
	for _, word := range strings.FieldsFunc(string(text), func(c rune) bool { return strings.ContainsRune(", []", c) }) {
		size, _ := strconv.Atoi(word)
		*s = append(*s, size)
	}
	if len(*s) == 0 || slices.Min(*s) < 1 {
		return errors.New("give whole numbers above 0, such as 10 or 128,64, or none")
	}
	return nil
}

// Batch is the number of rows in a step, or [FullBatch].
type Batch int

// FullBatch takes all the rows in each step.
const FullBatch Batch = -1

// MarshalText spells the number, or "full".
func (b Batch) MarshalText() ([]byte, error) {
	if b < 0 {
		return []byte("full"), nil
	}
	return []byte(strconv.Itoa(int(b))), nil
}

// UnmarshalText reads what MarshalText writes.
func (b *Batch) UnmarshalText(text []byte) error {
	rows, err := strconv.Atoi(string(text))
	switch {
	case strings.EqualFold(string(text), "full"):
		*b = FullBatch
	case err != nil || rows < 1:
		return errors.New("give a whole number above 0, or full")
	default:
		*b = Batch(rows)
	}
	return nil
}

func (m *MLP) fit(ctx context.Context, j *job) (Network, trainers.Result, error) {
	defer func() { m.mlpPlan = mlpPlan{} }()
	network, err := m.startingNetwork(j)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, trainers.Result{}, err
	}
	train := m.train
	if m.chooseDecay {
		if err := m.searchDecay(ctx, j, network); ctx.Err() != nil && !j.trial {
			train = m.trainBriefly
		} else if err != nil {
			return nil, trainers.Result{}, err
		}
	}
	result, err := train(ctx, j, network)
	return network, result, err
}

func (m *MLP) train(ctx context.Context, j *job, network *MLPNetwork) (result trainers.Result, err error) {
	objective, loop := m.objective(j, network, j.train), j.loop(m.Schedule)
	if j.held.x.Rows > 0 {
		loop.Patience = *m.Patience
		if loop.Validate, err = m.objective(j, network, j.held).Scorer(j.Runtime()); err != nil {
			return result, err
		}
	}
	loop.Ceiling = m.trivialLoss(objective.Targets)
	before := network.steepest()
	result, err = trainers.Descend(ctx, objective, m.descent(j), loop)
	if err == nil && m.Rate > 0 && network.steepest() > 100*max(before, 1) {
		err = saturation(result, loop.Ceiling)
	}
	return result, j.advise(err, m.Rate)
}

func (m *MLP) objective(j *job, network *MLPNetwork, rows examples) trainers.Objective {
	var stack layers.Sequence
	seeds := j.Random("dropout")
	for i, layer := range network.Layers {
		if stack = append(stack, layer); i < len(network.Layers)-1 && orZero(m.Dropout) > 0 {
			stack = append(stack, layers.Dropout{Share: *m.Dropout, Seed: seeds.Uint64()})
		}
	}
	o := trainers.Objective{Layer: stack, Loss: m.Loss, X: rows.x, Targets: network.targets(j, rows), ByHand: m.Gradient == "delta"}
	if m.Balance {
		o.RowWeights = balancingWeights(rows.labels)
	}
	return o
}

func (m *MLP) descent(j *job) trainers.Descent {
	return trainers.Descent{
		Algorithm: m.Trainer, Rate: m.Rate, Schedule: m.RateSchedule, Momentum: orZero(m.Momentum), Decay: orZero(m.Decay),
		Batch: int(m.Batch), Shuffle: j.shuffler(m.Schedule), Runtime: j.Runtime(),
	}
}

func orZero(setting *float64) float64 {
	if setting == nil {
		return 0
	}
	return *setting
}

// balancingWeights gives each class the same total weight, and the rows a mean weight of 1.
func balancingWeights(labels []int) []float64 {
	sizes := map[int]int{}
	for _, label := range labels {
		sizes[label]++
	}
	weights := make([]float64, len(labels))
	for i, label := range labels {
		weights[i] = float64(len(labels)) / float64(len(sizes)*sizes[label])
	}
	return weights
}

// trivialLoss estimates the loss of always answering the mean. Training that ends below it has not diverged.
func (m *MLP) trivialLoss(targets graph.Matrix) (loss float64) {
	column := make([]float64, min(targets.Rows, 1000))
	for k := range targets.Cols {
		for i := range column {
			column[i] = targets.At(i*targets.Rows/len(column), k)
		}
		switch mean, variance := stat.PopMeanVariance(column, nil); {
		case len(column) == 1:
		case m.Loss == trainers.MSE:
			loss += variance / float64(targets.Cols)
		case m.Loss == trainers.HalfSSE:
			loss += variance * float64(targets.Rows) / 2
		case m.Output == layers.Softmax:
			loss += stat.Entropy([]float64{mean})
		default:
			loss += stat.Entropy([]float64{mean, 1 - mean})
		}
	}
	return loss
}

// steepest returns the largest weight of any unit whose output is bounded.
func (n *MLPNetwork) steepest() (largest float64) {
	for _, layer := range n.Layers {
		if _, hi := layer.Activation.Range(); !math.IsInf(hi, 0) {
			for _, p := range layer.Params() {
				largest = max(largest, floats.Max(p.Data()), -floats.Min(p.Data()))
			}
		}
	}
	return largest
}

// saturation judges training that has made the weights of bounded units huge. Their loss cannot grow without limit,
// so they have diverged if they are left little better than the trivial answer.
func saturation(result trainers.Result, trivial float64) error {
	var diverged error
	for _, status := range slices.Backward(result.History) {
		if status.Loss <= trivial/2 {
			break
		}
		diverged = &trainers.DivergedError{Epoch: status.Epoch, Loss: status.Loss}
	}
	return diverged
}

// advise adds what to try to an error of divergence. The rate is 0 for a trainer that has none.
func (j *job) advise(err error, rate float64) error {
	_, diverged := errors.AsType[*trainers.DivergedError](err)
	switch {
	case !diverged:
		return err
	case rate == 0:
		return fmt.Errorf("%w: check the table for extreme values, and use --scale standard", err)
	case j.Scale == "none":
		return fmt.Errorf("%w: try --scale standard, or a smaller rate such as --lr %.1g", err, min(rate/10, 0.01))
	}
	return fmt.Errorf("%w: try a smaller rate, such as --lr %.1g", err, min(rate/10, 0.01))
}
