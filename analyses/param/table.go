package param

import "slices"

// An Entry is a key with its raw value: nil, bool, int, float64, string, []any or Table.
// Dates are strings.
type Entry struct {
	Key          string
	Value        any
	Line, Column int // where the key was written; 0 when it was not
}

// A Table keeps its entries in the order written, which for data and series has meaning.
// Treat it as immutable: With and Without return copies.
type Table []Entry

// Find returns the entry at a path of keys or, failing that, the deepest one on the way.
// The result says whether the whole path exists.
func (t Table) Find(path ...string) (Entry, bool) {
	var found Entry
	for _, key := range path {
		i := t.index(key)
		if i < 0 {
			return found, false
		}
		found = t[i]
		t, _ = found.Value.(Table)
	}
	return found, true
}

// Get returns the value of key, or nil.
func (t Table) Get(key string) any {
	if i := t.index(key); i >= 0 {
		return t[i].Value
	}
	return nil
}

// Keys lists the keys in order.
func (t Table) Keys() []string {
	keys := make([]string, len(t))
	for i := range t {
		keys[i] = t[i].Key
	}
	return keys
}

// With returns t with entries added. One whose key exists replaces the old one in its place.
func (t Table) With(entries ...Entry) Table {
	merged := slices.Clone(t)
	for _, entry := range entries {
		if i := merged.index(entry.Key); i >= 0 {
			merged[i] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}

// Without returns t without the given keys.
func (t Table) Without(keys ...string) Table {
	return slices.DeleteFunc(slices.Clone(t), func(e Entry) bool { return slices.Contains(keys, e.Key) })
}

func (t Table) index(key string) int {
	return slices.IndexFunc(t, func(e Entry) bool { return e.Key == key })
}

// List gives a raw value as a list: itself if it is one, none for nil, else a list of one.
func List(value any) []any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		return value
	}
	return []any{value}
}

// ListOf gives typed values as a raw list.
func ListOf[T any](values []T) []any {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = value
	}
	return list
}
