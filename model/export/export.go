// Package export writes a model, with its scaling and its labels, in a form that runs without gnn.
//
// It walks the model's own graph, so a format needs one rule for each op and none for any method.
// Every format takes one number for each input column, in the user's units and with NaN for a blank,
// and computes in double precision. docs/export.md shows how to call each.
package export

import (
	"fmt"
	"io"
	"regexp"

	"github.com/gnn/gnn/model"
)

// Format is a language or file format to export to.
type Format string

// The formats.
const (
	ONNX   Format = "onnx"   // an ONNX model of opset 13
	C      Format = "c"      // one C99 file that needs only the standard library
	MATLAB Format = "matlab" // one function, for MATLAB and Octave
)

var writers = map[Format]struct {
	extension string
	first     int // the index of the first category, class or label
	write     func(io.Writer, *program) error
}{
	ONNX:   {".onnx", 0, writeONNX},
	C:      {".c", 0, writeC},
	MATLAB: {".m", 1, writeMATLAB},
}

// Extension returns the usual ending of the format's file names, such as ".onnx".
func (f Format) Extension() string { return writers[f].extension }

// Write exports the model. The name, after [Identifier], names the MATLAB function or the ONNX graph,
// or begins each name in the C file.
func Write(w io.Writer, m *model.Model, format Format, name string) error {
	writer, known := writers[format]
	if !known {
		return fmt.Errorf("%q is not a format: choose one of onnx, c, matlab", format)
	}
	p, err := newProgram(m, Identifier(name), writer.first)
	if err != nil {
		return fmt.Errorf("exporting the network: %w", err)
	}
	return writer.write(w, p)
}

var (
	notInName  = regexp.MustCompile(`[^A-Za-z0-9]+`)
	usableName = regexp.MustCompile(`^[A-Za-z]`)
	keyword    = regexp.MustCompile(`^(break|case|catch|classdef|continue|do|else|elseif|end|for|function|global|if|otherwise|parfor|persistent|return|spmd|switch|try|until|while)$`)
	// A MATLAB function hides the built-in one of its name, so it must not be named after one that it calls.
	called = regexp.MustCompile(`^(abs|cell|double|error|exp|Inf|isnan|isnumeric|log|max|min|NaN|nargin|native2unicode|numel|reshape|size|sqrt|sum|tanh|uint8|zeros)$`)
)

// Identifier returns the nearest name that both C and MATLAB accept.
func Identifier(name string) string {
	const longest = 63 // in MATLAB
	if name = notInName.ReplaceAllString(name, "_"); !usableName.MatchString(name) || keyword.MatchString(name) || called.MatchString(name) {
		name = "net_" + name
	}
	return name[:min(len(name), longest)]
}
