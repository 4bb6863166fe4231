package param

// Progress is told that so many steps of a long task are done. The task is named as in
// "Searching layouts". It is called from one goroutine at a time.
type Progress func(task string, done, total int)

// WithProgress returns the set with a listener for Progress, which may be nil.
func (s Set) WithProgress(progress Progress) Set {
	s.progress = progress
	return s
}

// Progress lets an engine report the progress of a long task.
func (s Set) Progress(task string, done, total int) {
	if s.progress != nil {
		s.progress(task, done, total)
	}
}

// WithSwept returns the set as one point of a sweep over these parameters.
func (s Set) WithSwept(names []string) Set {
	s.swept = names
	return s
}

// Swept lists the parameters that a sweep has set for this run. An engine that could choose
// them itself, as a search does, must leave them as they are.
func (s Set) Swept() []string { return s.swept }
