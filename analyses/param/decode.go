package param

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// maxListLength bounds any list, since a shared link can carry one.
const maxListLength = 65536

// Decode checks raw values against the schema and reports every problem, each with its Key.
// The owner names the schema in messages.
func (s Schema) Decode(owner string, raw Table) (Set, diag.List) {
	return s.decode(owner, raw, !s.Defers(raw))
}

func (s Schema) decode(owner string, raw Table, defaults bool) (Set, diag.List) {
	var problems diag.List
	raw = s.Anchor(raw)
	for _, entry := range raw {
		if s.Find(entry.Key) == nil {
			problems = append(problems, diag.Key(entry.Key, "unknown key %q in %s%s",
				entry.Key, owner, diag.Suggest(entry.Key, s.Names())))
		}
	}
	set := Set{schema: s, values: make(Table, len(s))}
	for i := range s {
		spec := &s[i]
		set.values[i].Key = spec.Name
		value := raw.Get(spec.Name)
		if value == nil && defaults {
			value = spec.Default
		}
		if value == nil {
			if spec.Required {
				problems = append(problems, diag.Key(spec.Name, "%s needs the key %q: %s", owner, spec.Name, spec.Help))
			}
			continue
		}
		checked, err := spec.Check(value)
		if err != nil {
			problems = append(problems, diag.Key(spec.Name, "%s %v", spec.Name, err))
			continue
		}
		set.values[i].Value = checked
	}
	return set, problems
}

// Check gives a raw value in the one form that its kind has in a Set.
// The error continues a sentence that begins with the parameter's name.
func (s *Spec) Check(value any) (any, error) {
	switch s.Kind {
	case Int:
		return s.integer(value)
	case Float:
		return s.number(value)
	case Bool:
		return boolean(value)
	case Text:
		return s.text(value)
	case TextList:
		return s.list(value, s.text)
	case FloatList:
		return s.list(value, s.number)
	case Paths:
		return paths(value, true)
	case Tables:
		return s.list(List(value), table)
	}
	return table(value)
}

func table(value any) (any, error) {
	if table, ok := value.(Table); ok {
		return table, nil
	}
	return nil, mismatch("a table, such as { name = value }", value)
}

func mismatch(wanted string, got any) error {
	const longest = 60
	shown := []rune(Format(got))
	if len(shown) > longest {
		shown = append(shown[:longest], '…')
	}
	return fmt.Errorf("must be %s, not %s", wanted, string(shown))
}

var (
	groupedDigits = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	decimalComma  = regexp.MustCompile(`^[+-]?\d+,\d+$`)
)

// Number reads a raw value as a finite number, also when it was written in quotes.
// "1,024" is refused, since it may be a thousand or about one.
func Number(value any) (float64, bool) {
	switch value := value.(type) {
	case int:
		return float64(value), true
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case string:
		text := strings.ReplaceAll(strings.TrimSpace(value), "_", "")
		switch grouped, decimal := groupedDigits.MatchString(text), decimalComma.MatchString(text); {
		case grouped && !decimal:
			text = strings.ReplaceAll(text, ",", "")
		case decimal && !grouped:
			text = strings.Replace(text, ",", ".", 1)
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return Number(number)
		}
	}
	return 0, false
}

func (s *Spec) integer(value any) (any, error) {
	value, err := s.expand(value)
	if err != nil {
		return nil, err
	}
	if text, ok := value.(string); ok && groupedDigits.MatchString(text) {
		value = strings.ReplaceAll(text, ",", "")
	}
	number, ok := Number(value)
	if !ok || number != math.Trunc(number) {
		return nil, mismatch("a whole number", value)
	}
	if err := s.Range.check(number); err != nil {
		return nil, err
	}
	if math.Abs(number) > 1<<53 {
		return nil, mismatch("a smaller number", value)
	}
	return int(number), nil
}

func (s *Spec) number(value any) (any, error) {
	value, err := s.expand(value)
	if err != nil {
		return nil, err
	}
	number, ok := Number(value)
	if !ok {
		return nil, mismatch("a finite number, written like 1024 or 0.5", value)
	}
	return number, s.Range.check(number)
}

func (r *Range) check(number float64) error {
	var bound string
	switch {
	case r == nil:
		return nil
	case r.Open && number <= r.Min:
		bound = "above " + plainNumber(r.Min)
	case number < r.Min:
		bound = "at least " + plainNumber(r.Min)
	case number > r.Max:
		bound = "at most " + plainNumber(r.Max)
	default:
		return nil
	}
	return fmt.Errorf("must be %s, not %s", bound, plainNumber(number))
}

func boolean(value any) (any, error) {
	switch text, _ := Scalar(value); strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return nil, mismatch("true or false", value)
}

// Scalar gives a raw string, number or boolean as the text that was typed.
func Scalar(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case int, float64, bool:
		return Format(value), true
	}
	return "", false
}

var choiceSpelling = strings.NewReplacer("-", "_", " ", "_")

func (s *Spec) text(value any) (any, error) {
	text, ok := Scalar(value)
	if !ok {
		return nil, mismatch("text in quotes", value)
	}
	if s.Choices == nil || slices.Contains(s.Choices, text) {
		return text, nil
	}
	typed := choiceSpelling.Replace(strings.TrimSpace(text))
	for _, choice := range s.Choices {
		if strings.EqualFold(typed, choiceSpelling.Replace(choice)) {
			return choice, nil
		}
	}
	return nil, fmt.Errorf("cannot be %q%s", text, diag.SuggestOrList(text, s.Choices))
}

func (s *Spec) list(value any, check func(any) (any, error)) (any, error) {
	switch typed := value.(type) {
	case []string:
		value = ListOf(typed)
	case []float64:
		value = ListOf(typed)
	case string:
		// Free text may hold a comma; a choice or a number does not.
		if s.Choices != nil || s.Kind == FloatList {
			value = splitList(typed)
		}
	case Table:
		return nil, mismatch("a list, such as [1, 2]", value)
	}
	items := List(value)
	if len(items) > maxListLength {
		return nil, fmt.Errorf("has %d items; the limit is %d", len(items), maxListLength)
	}
	list := make([]any, 0, len(items))
	for _, item := range items {
		checked, err := check(item)
		if err != nil {
			return nil, err
		}
		if s.Choices == nil || !slices.Contains(list, checked) {
			list = append(list, checked)
		}
	}
	return list, nil
}

func splitList(text string) []any {
	list := []any{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}

var errNoPath = errors.New("names no file")

func paths(value any, labelled bool) (any, error) {
	if table, ok := value.(Table); ok && labelled {
		if len(table) == 0 {
			return nil, errNoPath
		}
		for _, entry := range table {
			if _, err := paths(entry.Value, false); err != nil {
				return nil, fmt.Errorf("label %q %w", entry.Key, err)
			}
		}
		return table, nil
	}
	items := List(value)
	if len(items) == 0 {
		return nil, errNoPath
	}
	for _, item := range items {
		if path, ok := item.(string); !ok {
			return nil, mismatch("a path in quotes or a list of paths", value)
		} else if strings.TrimSpace(path) == "" {
			return nil, errNoPath
		}
	}
	return value, nil
}

func (s *Spec) isExample(text string) bool {
	return slices.ContainsFunc(s.Examples, func(name string) bool { return strings.EqualFold(name, text) })
}

// MapPaths returns a raw value with change applied to each path that the parameter holds.
func (s *Spec) MapPaths(value any, change func(string) string) any {
	if s.Kind != Paths && !s.File {
		return value
	}
	switch value := value.(type) {
	case string:
		if !s.isExample(value) {
			return change(value)
		}
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = s.MapPaths(item, change)
		}
		return list
	case Table:
		table := slices.Clone(value)
		for i := range table {
			table[i].Value = s.MapPaths(table[i].Value, change)
		}
		return table
	}
	return value
}
