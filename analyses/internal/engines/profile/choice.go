package profile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
)

// A choice is the ranges of numbers that `steps` or `ranks` names. An empty one has every number.
type choice [][2]int

func parseChoice(p param.Set, key string) (c choice, err error) {
	for _, text := range p.Texts(key) {
		for item := range strings.SplitSeq(strings.ReplaceAll(text, "–", "-"), ",") {
			first, last, isRange := strings.Cut(item, "-")
			if !isRange {
				last = first
			}
			low, lowErr := strconv.Atoi(strings.TrimSpace(first))
			high, highErr := strconv.Atoi(strings.TrimSpace(last))
			if lowErr != nil || highErr != nil || low > high {
				return nil, diag.Key(key, `%s has %q; write numbers or ranges, as in [0, 3] or "4-6"`, key, item)
			}
			c = append(c, [2]int{low, high})
		}
	}
	return c, nil
}

func (c choice) has(number int) bool {
	return len(c) == 0 || slices.ContainsFunc(c, func(r [2]int) bool { return r[0] <= number && number <= r[1] })
}

// check refuses a range that holds none of the numbers present.
func (c choice) check(key string, present []int, where string) error {
	for _, r := range c {
		if slices.ContainsFunc(present, choice{r}.has) {
			continue
		}
		if len(present) == 0 {
			return diag.Key(key, "%s has no ProfilerStep marks with GPU events; remove %s, or record with a schedule and call prof.step()", where, key)
		}
		return diag.Key(key, "%s has no %s %s; its %s are %s", where, strings.TrimSuffix(key, "s"), rangeText(r), key, numberList(present))
	}
	return nil
}

func rangeText(r [2]int) string {
	if r[0] == r[1] {
		return strconv.Itoa(r[0])
	}
	return fmt.Sprintf("%d-%d", r[0], r[1])
}

// numberList writes numbers as ranges: "0-3, 7".
func numberList(numbers []int) string {
	const most = 12
	var ranges choice
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		if n := len(ranges); n > 0 && ranges[n-1][1] == number-1 {
			ranges[n-1][1] = number
		} else {
			ranges = append(ranges, [2]int{number, number})
		}
	}
	return strings.Join(column(ranges[:min(most, len(ranges))], rangeText), ", ") + prose.When(len(ranges) > most, " and more")
}
