package kineto

// Bounds on what is remembered, for JSON whose keys never repeat.
const (
	maxJoints   = 4096
	maxBranches = 24
	maxJoint    = 96
)

// A joint is the text between two values of an object, such as `, "ts": `, or its last brace. Half of a trace is such
// text, and it comes in a few fixed orders. So the scanner remembers which joints have followed each one, and skips
// the next with one comparison. That is safe, because it has validated the same text in the same position before.
type joint struct {
	text  string
	field field
	next  []*joint
}

// enter is open for an object, and follow is more. They give the field of the next value.
func (s *scanner) enter(start *joint, fields map[string]field) *joint {
	if s.peek() != '{' {
		s.skip()
		return s.unremembered(endOfObject)
	}
	if known := s.recognise(start); known != nil {
		return known
	}
	return s.learn(start, fields, s.open)
}

func (s *scanner) follow(last *joint, fields map[string]field) *joint {
	if known := s.recognise(last); known != nil {
		return known
	}
	return s.learn(last, fields, s.more)
}

func (s *scanner) recognise(last *joint) *joint {
	rest := s.buffer[s.next:]
	for _, j := range last.next {
		if len(rest) >= len(j.text) && string(rest[:len(j.text)]) == j.text {
			s.next += len(j.text)
			return j
		}
	}
	return nil
}

func (s *scanner) learn(last *joint, fields map[string]field, advance func(bracket byte) bool) *joint {
	base, from, depth, found := s.base, s.next, s.depth, endOfObject
	if advance('{') {
		found = fields[string(s.key)]
		s.peek()
	}
	s.depth = depth // a recognised joint does not count either
	if s.err != nil {
		return s.unremembered(endOfObject)
	}
	if s.base != base || s.next-from > maxJoint || s.joints == maxJoints || len(last.next) == maxBranches || last == &s.spare[last.field] {
		return s.unremembered(found)
	}
	learnt := &joint{text: string(s.buffer[from:s.next]), field: found}
	last.next, s.joints = append(last.next, learnt), s.joints+1
	return learnt
}

func (s *scanner) unremembered(which field) *joint {
	s.spare[which].field = which
	return &s.spare[which]
}
