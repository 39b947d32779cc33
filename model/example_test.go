package model_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/model"
)

func Example() {
	iris, err := fixtures.Table("iris.csv") // or table.ReadFile
	if err != nil {
		log.Fatal(err)
	}
	m, err := model.Train(context.Background(), iris, &model.MLP{}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var answer model.Prediction
	if err := m.PredictRow([]float64{5.1, 3.5, 1.4, 0.2}, &answer); err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Label)
	// Output: setosa
}
