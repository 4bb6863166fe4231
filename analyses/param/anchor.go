package param

import "slices"

// BaseKey is where each table of a Tables parameter keeps the parameters that it was written beside.
const BaseKey = "base"

// Anchor gives each table of a Tables parameter its base, unless it has one. Such a table states only
// how it differs from the other parameters. It must go on meaning the same when a sweep, a reader or
// a later directive changes those.
func (s Schema) Anchor(raw Table) Table {
	for _, spec := range s {
		if spec.Kind != Tables || raw.Get(spec.Name) == nil {
			continue
		}
		base := slices.DeleteFunc(raw.Without(spec.Name), func(e Entry) bool { return e.Value == nil || s.Find(e.Key) == nil })
		entry, _ := raw.Find(spec.Name)
		items := slices.Clone(List(entry.Value))
		for i, item := range items {
			if table, ok := item.(Table); ok && table.Get(BaseKey) == nil {
				items[i] = table.With(Entry{Key: BaseKey, Value: base})
			}
		}
		entry.Value = items
		raw = raw.With(entry)
	}
	return raw
}
