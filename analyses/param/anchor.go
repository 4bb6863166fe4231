package param

import "slices"

// BaseKey is where each table of a Tables parameter keeps the parameters that it was written beside.
const BaseKey = "base"

// Anchor gives each table of a Tables parameter its base, unless it has one. Such a table states only how it differs
// from the other parameters. Its meaning must stay the same when a sweep, a reader or a later directive changes those.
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

// LoggedKey marks a table of a Tables parameter that a run's log gave, and holds what the log states.
const LoggedKey = "logged"

// Merge is earlier.With(later), except that tables from logs add to a list and are never replaced.
func (s Schema) Merge(earlier, later Table) Table {
	merged := earlier.With(later...)
	isWritten := func(item any) bool { table, _ := item.(Table); return table.Get(LoggedKey) == nil }
	for _, entry := range later {
		if spec := s.Find(entry.Key); spec == nil || spec.Kind != Tables || earlier.Get(entry.Key) == nil || len(List(entry.Value)) == 0 {
			continue
		}
		added := List(entry.Value)
		replaces := slices.ContainsFunc(added, isWritten)
		kept := slices.DeleteFunc(slices.Clone(List(earlier.Get(entry.Key))), func(item any) bool {
			if isWritten(item) {
				return replaces
			}
			return slices.ContainsFunc(added, func(other any) bool {
				return !isWritten(other) && Format(other.(Table).Without(BaseKey)) == Format(item.(Table).Without(BaseKey))
			})
		})
		entry.Value = append(kept, added...)
		merged = merged.With(entry)
	}
	return merged
}
