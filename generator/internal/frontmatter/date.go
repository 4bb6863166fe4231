package frontmatter

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/shardbook/shardbook/analyses/param"
)

var (
	timeOfDay = regexp.MustCompile(`(?i)(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m)?\s*(?:[a-z]{1,4})?\s*(?:([+-]\d\d):?(\d\d)?)?(?:\s+[a-z]{3,4})?$`)
	dateField = regexp.MustCompile(`\d+|[a-zA-Z]+`)
)

// setDate reads a date, or a table of created and updated, as Material for MkDocs has it.
func (m *Meta) setDate(value any) (err error) {
	table, isTable := value.(param.Table)
	if _, isList := value.([]any); isList || isTable && table.Get("created") == nil && table.Get("updated") == nil {
		return errors.New("must be a day, such as 2024-03-15, or a table of created and updated")
	} else if !isTable {
		table = param.Table{{Key: "created", Value: value}}
	}
	if created := table.Get("created"); created != nil {
		m.Date, err = parseDate(created)
	}
	if updated := table.Get("updated"); updated != nil && err == nil {
		m.Updated, err = parseDate(updated)
	}
	return err
}

// parseDate reads a date in any spelling that has one meaning. Without an offset it is in UTC.
func parseDate(value any) (time.Time, error) {
	text, _ := param.Scalar(value)
	text = strings.TrimSpace(text)
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date, nil
	}
	invalid := fmt.Errorf("%q is not a date; write it as year-month-day, such as 2024-03-15", text)
	day, sinceMidnight, zone, ok := cutTime(text)
	if !ok {
		return time.Time{}, invalid
	}
	var dates []time.Time
	for _, r := range readings(day) {
		date := time.Date(r.year, time.Month(r.month), r.day, 0, 0, 0, 0, zone)
		if date.Day() == r.day && int(date.Month()) == r.month {
			dates = append(dates, date.Add(sinceMidnight))
		}
	}
	switch {
	case len(dates) == 0:
		return time.Time{}, invalid
	case len(dates) == 2 && !dates[0].Equal(dates[1]):
		return time.Time{}, fmt.Errorf("%q is ambiguous; write %s for %s or %s for %s", text,
			dates[0].Format(time.DateOnly), dates[0].Format("2 January"), dates[1].Format(time.DateOnly), dates[1].Format("2 January"))
	}
	return dates[0], nil
}

// cutTime takes the time of day, if there is one, off the end of a date.
func cutTime(text string) (day string, sinceMidnight time.Duration, zone *time.Location, ok bool) {
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil {
		return text, 0, time.UTC, true
	}
	hour, minute, second := number(parts[1]), number(parts[2]), number(parts[3])
	ok = hour < 24 && minute < 60 && second < 60
	switch strings.ToLower(parts[4]) {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	zone = time.UTC
	if offset := parts[5]; offset != "" {
		zone = time.FixedZone("", number(offset)*3600+number(offset[:1]+parts[6])*60)
	}
	return strings.TrimSuffix(text, parts[0]), time.Duration(hour*3600+minute*60+second) * time.Second, zone, ok
}

type reading struct{ year, month, day int }

// readings lists the possible meanings of a date without a time, including days that do not exist.
func readings(text string) []reading {
	var numbers []string
	month := 0
	for _, field := range dateField.FindAllString(strings.ToLower(text), -1) {
		switch named := monthNamed(field); {
		case unicode.IsDigit(rune(field[0])):
			numbers = append(numbers, field)
		case named > 0 && month == 0:
			month = named
		case !isFiller(field):
			return nil
		}
	}
	if len(numbers) == 1 && len(numbers[0]) == len("20060102") {
		numbers = []string{numbers[0][:4], numbers[0][4:6], numbers[0][6:]}
	}
	isYear := func(i int) bool { return len(numbers[i]) == 4 }
	n := func(i int) int { return number(numbers[i]) }
	switch {
	case month > 0 && len(numbers) == 2 && isYear(0):
		return []reading{{n(0), month, n(1)}}
	case month > 0 && len(numbers) == 2 && isYear(1):
		return []reading{{n(1), month, n(0)}}
	case month > 0 || len(numbers) != 3:
		return nil
	case isYear(0):
		return []reading{{n(0), n(1), n(2)}}
	case isYear(2) && strings.Contains(text, "."): // with dots, the day always comes first
		return []reading{{n(2), n(1), n(0)}}
	case isYear(2):
		return []reading{{n(2), n(0), n(1)}, {n(2), n(1), n(0)}}
	}
	return nil
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

// isFiller reports whether a word can be ignored, like "the" and "of" in "Friday the 15th of March".
func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return strings.Contains(" st nd rd th of the ", " "+word+" ")
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

// number reads digits that a pattern has matched; none, or too many, give 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
