package param

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
)

// Defers reports whether raw sets a parameter marked Fills, so that an unset one may not have its default.
func (s Schema) Defers(raw Table) bool {
	return slices.ContainsFunc(s, func(spec Spec) bool { return spec.Fills && raw.Get(spec.Name) != nil })
}

// Fill gives each unset parameter its value in found, or else its default. See Spec.Fills.
func (s Set) Fill(owner string, found Table) (Set, diag.List) {
	given := slices.DeleteFunc(slices.Clone(s.values), func(e Entry) bool { return e.Value == nil })
	filled, problems := s.schema.decode(owner, found.With(given...), true)
	s.values = filled.values
	return s, problems
}

// IsDefault reports whether a raw value is the parameter's constant default.
func (s *Spec) IsDefault(value any) bool {
	usual, err := s.Check(s.Default)
	checked, _ := s.Check(value) // an invalid value is no default
	return err == nil && checked != nil && Format(checked) == Format(usual)
}
