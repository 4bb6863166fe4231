package topology

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// maxHostBytes bounds the names once expanded, since the page holds them all.
const maxHostBytes = 400_000

// hostOverhead is what a name costs in the page besides its letters.
const hostOverhead = 3

var errTooManyHosts = fmt.Errorf("expands to more than the limit of %d bytes of names; shorten them or leave them out", maxHostBytes)

// expandHosts reads Slurm host lists: names separated by commas or line breaks, in which brackets hold numbers and
// ranges, as in "rack[1-2]-gpu[01-04,07]".
func expandHosts(lists []string) ([]string, error) {
	var hosts []string
	room, inBrackets := maxHostBytes, false
	isSeparator := func(r rune) bool {
		inBrackets = r == '[' || inBrackets && r != ']'
		return !inBrackets && (r == ',' || unicode.IsControl(r))
	}
	// A command line splits lists at every comma, also within brackets, so join them up again.
	for pattern := range strings.FieldsFuncSeq(strings.Join(lists, ","), isSeparator) {
		if pattern = strings.TrimSpace(pattern); pattern == "" {
			continue
		}
		names, err := expandPattern(pattern, room)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			room -= len(name) + hostOverhead
		}
		hosts = append(hosts, names...)
	}
	return hosts, nil
}

// maxBrackets bounds the ranges in one name.
const maxBrackets = 8

func expandPattern(pattern string, room int) ([]string, error) {
	if strings.Count(pattern, "[") > maxBrackets {
		return nil, fmt.Errorf("has more than %d ranges in %.40q", maxBrackets, pattern)
	}
	names := []string{""}
	for rest := pattern; rest != ""; {
		text, after, opened := strings.Cut(rest, "[")
		numbers := []string{""}
		if rest = after; opened {
			ranges, tail, closed := strings.Cut(after, "]")
			if !closed {
				return nil, fmt.Errorf("lacks a closing bracket in %.40q", pattern)
			}
			var err error
			if numbers, err = expandRanges(ranges); err != nil {
				return nil, err
			}
			rest = tail
		}
		var longer []string
		size := 0
		for _, name := range names {
			for _, number := range numbers {
				if size += len(name) + len(text) + len(number) + hostOverhead; size > room {
					return nil, errTooManyHosts
				}
				longer = append(longer, name+text+number)
			}
		}
		names = longer
	}
	return names, nil
}

// expandRanges lists "01-03,7", keeping the width of each range's first number.
func expandRanges(ranges string) ([]string, error) {
	const longestNumber = 9
	var numbers []string
	for item := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if from, to = strings.TrimSpace(from), strings.TrimSpace(to); !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if firstErr != nil || lastErr != nil || last < first || len(from) > longestNumber {
			return nil, fmt.Errorf("has %.40q in brackets, where a number or a rising range such as 01-08 belongs", item)
		}
		if uint64(len(numbers))+last-first > maxHostBytes/hostOverhead {
			return nil, errTooManyHosts
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers, nil
}
