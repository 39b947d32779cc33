package export_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/gnn/gnn/fixtures"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/export"
)

func Example() {
	iris, err := fixtures.Table("iris.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := model.Train(context.Background(), iris, &model.LVQ{Prototypes: 3}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var function strings.Builder
	if err := export.Write(&function, m, export.MATLAB, "species"); err != nil {
		log.Fatal(err)
	}
	firstLine, _, _ := strings.Cut(function.String(), "\n")
	fmt.Println(firstLine)
	// Output: function [prediction, details] = species(X)
}
