package validation

// The constants of validation. This package's tests check them on made-up tables of each kind.
const (
	// With fewer rows than this, such as a truth table has, leaving some out says nothing about the rest.
	minRowsForFolds = 20
	// Cross-validation ends once this many rows have been held out. That places an accuracy, or the coverage of
	// a 90% interval, to within about 1%.
	enoughHeldRows = 1000

	// Repeated rows are copies if they are this many times more than chance explains.
	copiesOverChance = 2
	// This many more pairs of equal rows are let pass, as in the iris flowers: they cannot move a score.
	harmlessPairs = 2
	// Up to this many measurements of the same numbers, on average, count as copies too.
	maxReplicates = 10
	// Copies that lie in several of the user's groups get a warning if they are this fraction of the rows.
	maxSpanningFraction = 0.05
	// The record of a resumed model takes a few new rows for known ones. More than this fraction is no such mistake.
	maxMistakenFraction = 0.05
	// How often two rows agree in an input is measured on at most about this many distinct rows.
	agreementSampleRows = 200_000
	// Near misses are counted in at most this many pairs of inputs, evenly spaced.
	maxNearMissPairs = 8
	// Copies may differ in this many inputs, and in no more than one input of every inputsPerDiffering.
	maxDifferingInputs = 3
	inputsPerDiffering = 3
	// An input is one of those if it differs in this fraction of the pairs of nearly equal rows.
	minDifferingFraction = 0.1
	// Such pairs are sought in about this many rows.
	nearCopySampleRows = 2000
	// Their targets must differ less often than this, as a fraction of how often those of any two rows do.
	maxTargetDisagreement = 0.1
	// This many inputs are enough to tell rows apart. The record of trained rows in a model file depends on it.
	maxHashedInputs = 32

	// Dated rows depend on their neighbours if the correlation between their targets passes both of these.
	// Many pairs of columns may be tried, so chance must be unlikely in each.
	minSerialCorrelation = 0.1
	serialStandardErrors = 3.5
	// A year is the time of a row, and no mere property such as a car's, if it occurs about once in each series.
	maxRepeatedYears = 0.05

	// Leakage is sought in a sample. In fewer rows, an input can follow the target by chance or by a trend.
	minLeakageRows = 50
	maxLeakageRows = 500
	// An input leaks the target if sorting by it leaves less than this fraction of the target's roughness.
	leakageRoughness   = 0.01
	maxLeakageWarnings = 3
)
