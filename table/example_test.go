package table_test

import (
	"fmt"
	"log"
	"strings"

	"gorgonia.org/tensor"

	"github.com/gnn/gnn/table"
)

func Example() {
	file := `name,height,soil,yield
Ash,10,clay,1.5
Birch,20,sand,2.5
Cedar,,clay,4
Douglas,30,clay,3
`
	t, err := table.Read(strings.NewReader(file), "trees.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	schema, err := t.Schema(table.Roles{})
	if err != nil {
		log.Fatal(err)
	}
	p, err := table.Fit(t, schema, nil, table.Recipe{Inputs: table.Scaling{Low: 0, High: 1}})
	if err != nil {
		log.Fatal(err)
	}
	x, err := p.Encode(t, nil, tensor.Float64)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema.IDs, schema.Task, schema.Targets)
	fmt.Println(p.Names())
	fmt.Println(x.Data())
	// Output:
	// [name] regress [yield]
	// [height soil=clay soil=sand]
	// [0 1 0 0.5 0 1 0.5 1 0 1 1 0]
}
