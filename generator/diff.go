package generator

import (
	"errors"

	"github.com/shardbook/shardbook/generator/internal/results"
)

// Diff compares the results of two built sites, as a Markdown table. It counts as failures the
// values that have vanished and, if there is a threshold, those that moved by more percent than that.
func Diff(before, after string, threshold *float64) (table string, failures int, err error) {
	earlier, earlierErr := results.Read(before)
	later, laterErr := results.Read(after)
	if err := errors.Join(earlierErr, laterErr); err != nil {
		return "", 0, err
	}
	fails := func(c results.Change) bool { return c.Vanished() || threshold != nil && c.Exceeds(*threshold) }
	changes := results.Diff(earlier, later)
	for _, change := range changes {
		if fails(change) {
			failures++
		}
	}
	return results.Markdown(changes, fails), failures, nil
}
