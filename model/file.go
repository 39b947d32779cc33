package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/gnn/gnn/graph"
	"github.com/gnn/gnn/internal/memory"
	"github.com/gnn/gnn/internal/safefile"
	"github.com/gnn/gnn/internal/weightsfile"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/model/internal/blend"
	"github.com/gnn/gnn/model/internal/method"
	"github.com/gnn/gnn/model/internal/validation"
	"github.com/gnn/gnn/table"
)

// FormatVersion is the version of the model files that this package writes. It reads all up to this one.
const FormatVersion = 2

// MaxFileBytes is the size of the largest model file that is read.
const MaxFileBytes = 2 << 30

// Save writes the model to path, whole or not at all.
func (m *Model) Save(path string) error { return safefile.Write(path, m.Write) }

// Write writes the model as a safetensors file.
func (m *Model) Write(w io.Writer) error {
	if err := m.check(); err != nil {
		return err
	}
	metadata := map[string]string{
		"format": "gnn", "format_version": strconv.Itoa(FormatVersion), "method": m.Method.Name(),
	}
	stored, forward, err := m.storedForms()
	if err != nil {
		return err
	}
	description, err := json.Marshal(stored)
	if err != nil {
		return fmt.Errorf("describing the model: %w", err)
	}
	metadata["model"] = string(description)
	params := stored.Network.Params()
	if forward != nil {
		text, err := json.Marshal(forward)
		if err != nil {
			return fmt.Errorf("describing the model's graph: %w", err)
		}
		metadata["graph"], params = string(text), forward.allParams()
	}
	file, err := weightsfile.Encode(params, metadata)
	if err != nil {
		return err
	}
	_, err = w.Write(file)
	return err
}

// storedForms returns the model as it is written, and its graph if the stock command needs that to open it.
func (m *Model) storedForms() (*Model, *storedGraph, error) {
	stored := m.clone()
	stored.Options.Compute = Compute{}
	_, isGraph := m.Network.(*graphNetwork)
	_, err := json.Marshal(m.Network)
	hasOwnForm := !isGraph && !errors.Is(err, layers.ErrUnknownLayer)
	if hasOwnForm && isBuiltIn(m.Method.Name()) {
		return stored, nil, nil
	}
	forward, err := m.describeNetwork()
	switch {
	case hasOwnForm && err != nil: // only a program that registers the method will open the file
		return stored, nil, nil
	case err != nil:
		return nil, nil, fmt.Errorf("the network's own layers cannot be saved: %w", err)
	case hasOwnForm:
		forward.Beside = m.Network.Params()
	default:
		stored.Network = &graphNetwork{forward}
	}
	return stored, forward, nil
}

// Load reads the model file at path.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return read(file, path, info.Size())
}

// Read reads a model that [Model.Write] wrote. The name is for messages.
func Read(r io.Reader, name string) (*Model, error) { return read(r, name, 0) }

// IsModelFile reports whether path is a regular file that begins as a model does, even a damaged or a newer one.
// It reads only the header.
func IsModelFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	size, err := peekHeaderSize(buffered)
	if err != nil {
		return false
	}
	header, _ := io.ReadAll(io.LimitReader(buffered, size))
	return bytes.Contains(header, []byte(`"format":"gnn"`))
}

var errNoHeader = errors.New("no safetensors header")

// peekHeaderSize returns the size of the header of a safetensors file, which is an 8-byte length and a JSON object.
func peekHeaderSize(r *bufio.Reader) (int64, error) {
	start, err := r.Peek(9)
	if errors.Is(err, io.EOF) {
		return 0, errNoHeader
	}
	if err != nil {
		return 0, err
	}
	length := binary.LittleEndian.Uint64(start)
	if length > MaxFileBytes || start[8] != '{' {
		return 0, errNoHeader
	}
	return 8 + int64(length), nil
}

// readModelBytes refuses another kind of file from its first bytes, and a file that is too large from its size,
// which is 0 if it is not known.
func readModelBytes(r io.Reader, name string, size int64) ([]byte, error) {
	buffered := bufio.NewReader(r)
	_, err := peekHeaderSize(buffered)
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%s is not a gnn model, or is %w", name, weightsfile.ErrDamaged)
	}
	if err != nil {
		return nil, err
	}
	if size > MaxFileBytes {
		return nil, fmt.Errorf("%s is not a gnn model: it is larger than %s", name, memory.Format(MaxFileBytes))
	}
	// The bytes, the weights in float64, and a machine's copy.
	if err := memory.Check(4*float64(size), "opening "+name, "use a machine with more"); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(buffered, MaxFileBytes))
}

func read(r io.Reader, name string, size int64) (*Model, error) {
	data, err := readModelBytes(r, name, size)
	if err != nil {
		return nil, err
	}
	file, err := weightsfile.Decode(data)
	version, _ := strconv.Atoi(file.Metadata["format_version"])
	switch {
	case version > FormatVersion && err == nil:
		return nil, fmt.Errorf("%s is of a newer format, version %d, than this gnn reads: upgrade gnn", name, version)
	case version > FormatVersion:
		return nil, fmt.Errorf("%s is of a newer format, version %d, than this gnn reads, or is damaged", name, version)
	case err != nil && file.Metadata["format"] != "gnn":
		return nil, fmt.Errorf("%s is %w or cut short, or is not a gnn model", name, weightsfile.ErrDamaged)
	case err != nil:
		return nil, fmt.Errorf("%s is %w", name, err)
	case version < 1:
		return nil, fmt.Errorf("%s holds weights, but is not a gnn model", name)
	}
	m, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s is %w: %s", name, weightsfile.ErrDamaged, err.Error())
	}
	return m, nil
}

// emptyModel returns a model of the right types for a file's description to fill, and the file's graph if it has one.
func emptyModel(metadata map[string]string) (*Model, *storedGraph, error) {
	name := metadata["method"]
	kind, unknownErr := KindOf(name)
	if metadata["graph"] == "" {
		if unknownErr != nil {
			return nil, nil, unknownErr
		}
		network, err := emptyNetwork(kind, metadata["model"])
		return &Model{Method: kind.New(), Network: network}, nil, err
	}
	forward := &storedGraph{}
	if err := json.Unmarshal([]byte(metadata["graph"]), forward); err != nil {
		return nil, nil, err
	}
	switch {
	case unknownErr == nil && forward.Beside != nil:
		return &Model{Method: kind.New(), Network: kind.NewNetwork()}, forward, nil
	case unknownErr == nil:
		return &Model{Method: kind.New(), Network: &graphNetwork{forward}}, forward, nil
	case name == blend.Name:
		return &Model{Method: &Blend{}, Network: &graphNetwork{forward}}, forward, nil
	case isMethodName(name):
		return &Model{Method: &otherMethod{name: name}, Network: &graphNetwork{forward}}, forward, nil
	}
	return nil, nil, unknownErr
}

func decode(file weightsfile.File) (*Model, error) {
	m, forward, err := emptyModel(file.Metadata)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(file.Metadata["model"]), m); err != nil {
		return nil, err
	}
	if m.Method == nil || m.Network == nil || m.Preparation == nil {
		return nil, errors.New("its description is incomplete")
	}
	m.Options.Compute = Compute{}
	if err := m.Preparation.Validate(); err != nil {
		return nil, err
	}
	params := m.Network.Params()
	_, isGraph := m.Network.(*graphNetwork)
	if forward != nil {
		if !isGraph {
			forward.Beside = params
		}
		params = forward.allParams()
	}
	if err := file.Fill(params); err != nil {
		return nil, err
	}
	// A graph's constants may be infinite, as a mask before a softmax is.
	if !isGraph && !validation.AllFinite(m.Network.Params()) {
		return nil, errors.New("its weights are not finite")
	}
	classes := len(m.Preparation.Classes())
	if err := cmp.Or(m.checkStoredIntervals(), m.Options.Calibrate.Check(classes), m.Seen.Check()); err != nil {
		return nil, err
	}
	if err := m.Network.Check(m.Preparation); err != nil {
		return nil, err
	}
	return m, m.checkOutputs()
}

// emptyNetwork returns a network of the type that a model's description holds.
func emptyNetwork(kind Kind, description string) (Network, error) {
	chooser, chooses := kind.New().(method.NetworkChooser)
	if !chooses {
		return kind.NewNetwork(), nil
	}
	err := json.Unmarshal([]byte(description), &struct {
		Settings any `json:"settings"`
	}{chooser})
	return chooser.EmptyNetwork(), err
}

// checkOutputs makes sure that the network's graph can be built, and that it fits the preparation.
func (m *Model) checkOutputs() error {
	b, _, out := m.Graph(1)
	if b.Err() != nil {
		return b.Err()
	}
	p := m.Preparation
	fits := len(p.Targets) == 0 || len(m.Baseline) == p.Outputs()
	for n, width := range map[*graph.Node]int{out.Values: len(p.Targets), out.Probabilities: len(p.Classes())} {
		if n != nil {
			_, cols := graph.Dims(n)
			fits = fits && cols == width
		}
	}
	if !fits || p.Task == table.Classify && out.Class == nil ||
		m.ErrorModels != nil && out.Values == nil || m.IsAutoencoder() && out.Anomaly == nil {
		return errors.New("its network does not fit its targets")
	}
	return nil
}
