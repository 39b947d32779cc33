package model_test

import (
	"testing"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/layers"
	"github.com/gnn/gnn/model"
)

// BenchmarkPredictRow times the 7-10-1 network of the unemployment case.
func BenchmarkPredictRow(b *testing.B) {
	data, err := fixtures.Table("unemployment.csv")
	if err != nil {
		b.Fatal(err)
	}
	network := &model.MLP{Preset: "newff", Activation: layers.Logsig, Output: layers.Logsig}
	m, err := model.Train(b.Context(), data, network, model.Options{Scale: "0.1:0.9"})
	if err != nil {
		b.Fatal(err)
	}
	row, answer := make([]float64, len(m.Preparation.Inputs)), new(model.Prediction)
	b.ReportAllocs()
	for b.Loop() {
		if err := m.PredictRow(row, answer); err != nil {
			b.Fatal(err)
		}
	}
}
