package param

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/shardbook/shardbook/analyses/diag"
)

const (
	maxNesting = 32  // the parser recurses, and its cost grows faster than the depth
	maxRepairs = 200 // each repair parses the text again
)

// ParseTOML reads TOML whose first line is line firstLine of its file. Common typing mistakes are accepted when their
// meaning is clear: `tp: 4`, curly quotes, text without quotes. Diagnostics name no file.
func ParseTOML(text string, firstLine int) (Table, diag.List) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var firstFault diag.List
	mended := map[int]diag.List{}
	for range maxRepairs {
		keys, tooDeep := scanKeys(text, firstLine)
		if tooDeep > 0 {
			return nil, diag.List{diag.At("", tooDeep, "values are nested more than %d deep", maxNesting)}
		}
		var values map[string]any
		meta, err := toml.Decode(text, &values)
		if err == nil {
			return ordered(values, placeKeys(meta.Keys(), keys)), nil
		}
		line, fault := syntaxFault(err, text, firstLine)
		if earlier, again := mended[line]; again {
			return nil, earlier // describe what was typed, not the repaired text
		}
		mended[line], firstFault = fault, fault
		var changed bool
		if text, changed = mendLine(text, line); !changed {
			break
		}
	}
	return nil, firstFault
}

// syntaxFault gives the index of the line that the parser refused, and its complaint.
func syntaxFault(err error, text string, firstLine int) (int, diag.List) {
	var syntax toml.ParseError
	if !errors.As(err, &syntax) {
		return 0, diag.List{diag.At("", firstLine, "invalid TOML: %v", err)}
	}
	// The parser's own line number is one too high when the fault is the line's end.
	line := strings.Count(text[:max(0, min(syntax.Position.Start, len(strings.TrimRight(text, "\n"))))], "\n")
	fault := diag.At("", firstLine+line, "invalid TOML: %s; write each setting as key = value, with text in quotes", syntax.Message)
	if strings.Contains(syntax.Message, "already been defined") {
		fault.Message = "invalid TOML: " + strings.TrimSuffix(syntax.Message, ".") + "; keep one of the two"
	}
	fault.Column = syntax.Position.Col
	return line, diag.List{fault}
}

// A keyPlace tells where a key was written, and the same for the keys inside it.
type keyPlace struct {
	line, column int
	order        []string
	inside       map[string]*keyPlace
}

// placeKeys pairs the parser's keys, which come in written order, with the scanned ones.
func placeKeys(keys []toml.Key, scanned []keyToken) *keyPlace {
	root := &keyPlace{}
	next := 0
	for _, key := range keys {
		var token keyToken
		if skip := slices.IndexFunc(scanned[next:], func(t keyToken) bool { return t.name == key[len(key)-1] }); skip >= 0 {
			token, next = scanned[next+skip], next+skip+1
		} else if next > 0 {
			token = scanned[next-1]
		}
		place := root
		for _, name := range key {
			if place.inside[name] == nil {
				if place.inside == nil {
					place.inside = map[string]*keyPlace{}
				}
				place.inside[name] = &keyPlace{line: token.line, column: token.column}
				place.order = append(place.order, name)
			}
			place = place.inside[name]
		}
	}
	return root
}

func ordered(values map[string]any, place *keyPlace) Table {
	table := make(Table, 0, len(values))
	for _, name := range place.order {
		if value, ok := values[name]; ok {
			at := place.inside[name]
			table = append(table, Entry{Key: name, Value: rawValue(value, at), Line: at.line, Column: at.column})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if place.inside[name] == nil {
			table = append(table, Entry{Key: name, Value: rawValue(values[name], &keyPlace{}), Line: place.line})
		}
	}
	return table
}

func rawValue(value any, place *keyPlace) any {
	switch value := value.(type) {
	case int64:
		return int(value)
	case time.Time:
		if value.Location().String() == "date-local" {
			return value.Format(time.DateOnly)
		}
		if strings.HasSuffix(value.Location().String(), "-local") {
			return value.Format("2006-01-02T15:04:05")
		}
		return value.Format(time.RFC3339)
	case map[string]any:
		return ordered(value, place)
	case []map[string]any:
		return rawValue(ListOf(value), place)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = rawValue(item, place)
		}
		return list
	}
	return value
}

// Locate gives each diagnostic that has a Key, but no line, the place where t has that key.
// Those that t does not explain get fallbackLine.
func (t Table) Locate(problems diag.List, fallbackLine int) diag.List {
	placed := slices.Clone(problems)
	for i := range placed {
		if problem := &placed[i]; problem.Line == 0 {
			entry, _ := t.Find(problem.Key...)
			if problem.Line, problem.Column = entry.Line, entry.Column; entry.Line == 0 {
				problem.Line = fallbackLine
			}
		}
	}
	return placed
}
