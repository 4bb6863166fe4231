package units

import (
	"slices"
	"strings"
)

// unitEndings are how the names of values and parameters end in their unit.
var unitEndings = []string{"s", "ms", "us", "mb", "gib", "gbps", "pct"}

// Words writes the name of a value or parameter for a heading that shows its unit separately: step_time_s is "step
// time", and 1f1b.total_time is "1f1b total time".
func Words(name, unit string) string {
	split := strings.LastIndexByte(name, '.') + 1
	words := strings.Split(name[split:], "_")
	if last := len(words) - 1; unit != "" && last > 0 && words[last-1] != "per" && slices.Contains(unitEndings, words[last]) {
		words = words[:last]
	}
	if split > 0 {
		words = append([]string{name[:split-1]}, words...)
	}
	return strings.Join(words, " ")
}
