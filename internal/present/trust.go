package present

import (
	"fmt"

	"github.com/gnn/gnn/model"
)

// Importance lists how much the score falls when each input is shuffled.
func Importance(inputs []model.Importance, scores model.Scores) Section {
	score := "R²"
	if scores.ClassScores != nil {
		score = "accuracy"
	}
	s := Section{Title: "Importance (the fall in " + score + " when an input is shuffled)", Header: []string{"input", "fall", "spread"}}
	for i, input := range inputs {
		if i == rowsShown {
			s.Add(fmt.Sprintf("and %d more", len(inputs)-i))
			break
		}
		s.Add(input.Input, Share(input.Drop), "± "+Share(input.Spread))
	}
	return s
}
