package main

import (
	"errors"
	"fmt"

	"github.com/gnn/gnn/internal/settings"
	"github.com/gnn/gnn/model"
)

// intervalFlags ask for an interval around each predicted number.
type intervalFlags struct {
	Level       float64 `json:"interval" below:"1" value:"LEVEL" help:"add the columns lower and upper, which hold the true number with this probability, such as 0.9"`
	Calibration string  `json:"calibration" value:"FILE" help:"size the intervals on these labelled rows, which the model did not train on"`
}

// prepareIntervals finds how far the interval reaches on each side, for each target.
func (p *predicting) prepareIntervals() (err error) {
	switch asked := p.interval; {
	case asked.Level == 0:
		return settings.Unused(&asked, "no --interval", "calibration")
	case asked.Calibration != "":
		t, err := p.readTable(asked.Calibration, p.reading.options(p.compute.Threads))
		if err != nil {
			return err
		}
		if p.model.Errors, err = p.model.ErrorsOn(t); err != nil {
			return err
		}
	}
	if p.margins, err = p.model.Margins(p.interval.Level); errors.Is(err, model.ErrNoErrors) {
		return fmt.Errorf("%w: give --calibration a file of other labelled rows, or train it again with --validation 0.2", err)
	}
	return err
}
