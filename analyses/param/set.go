package param

// A Set holds checked parameters with constant defaults filled in. An unset parameter reads as
// its type's zero. Asking for a name that is not declared is a bug in the engine, and panics.
type Set struct {
	schema Schema
	values Table // one entry per declaration, in order; nil when unset

	swept    []string
	progress Progress
}

// Table returns every parameter in declared order, with nil for those unset.
func (s Set) Table() Table { return s.values }

// Loading returns only the parameters that Engine.Load may read. A built-in name in place of
// a file reads as unset, so that a reader who picks another still has the same data.
func (s Set) Loading() Set {
	var loading Set
	for i, spec := range s.schema {
		if spec.Loads {
			loading.schema = append(loading.schema, spec)
			entry := s.values[i]
			if name, ok := entry.Value.(string); ok && spec.File && spec.isExample(name) {
				entry.Value = nil
			}
			loading.values = append(loading.values, entry)
		}
	}
	return loading
}

// Raw returns a parameter's raw value, or nil when it is unset.
func (s Set) Raw(name string) any {
	i := s.values.index(name)
	if i < 0 {
		panic("param: " + name + " is not declared, or Load reads it without Loads")
	}
	return s.values[i].Value
}

// Has reports whether name was given or has a constant default.
func (s Set) Has(name string) bool { return s.Raw(name) != nil }

// Int reads an Int parameter.
func (s Set) Int(name string) int { return read[int](s, name) }

// Float reads a Float parameter.
func (s Set) Float(name string) float64 { return read[float64](s, name) }

// Bool reads a Bool parameter.
func (s Set) Bool(name string) bool { return read[bool](s, name) }

// Text reads a Text parameter. A choice comes in its declared spelling.
func (s Set) Text(name string) string { return read[string](s, name) }

// Map reads a Map parameter.
func (s Set) Map(name string) Table { return read[Table](s, name) }

// Texts reads a TextList parameter. Has tells an empty list from an unset one.
func (s Set) Texts(name string) []string { return readList[string](s, name) }

// Floats reads a FloatList parameter.
func (s Set) Floats(name string) []float64 { return readList[float64](s, name) }

// Tables reads a Tables parameter.
func (s Set) Tables(name string) []Table { return readList[Table](s, name) }

func read[T any](s Set, name string) (value T) {
	if raw := s.Raw(name); raw != nil {
		value = raw.(T)
	}
	return value
}

func readList[T any](s Set, name string) []T {
	var list []T
	for _, item := range read[[]any](s, name) {
		list = append(list, item.(T))
	}
	return list
}
