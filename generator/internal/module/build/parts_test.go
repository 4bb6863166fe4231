package main

import (
	"slices"
	"strings"
	"testing"
)

func TestAListKeepsOnlyOneEngine(t *testing.T) {
	const list = `import (
	"example/analyses/engine"
	"example/analyses/internal/engines/plan" // a remark
	"example/analyses/internal/engines/planet"
)

var Engines = []*engine.Engine{
	planet.Engine, // a remark
	plan.Engine,
}`
	if got := enginesIn([]byte(list)); !slices.Equal(got, []string{"plan", "planet"}) {
		t.Errorf("the engines are %q", got)
	}
	const want = `import ( "example/analyses/engine" "example/analyses/internal/engines/plan" // a remark ) var Engines = []*engine.Engine{ plan.Engine, }`
	if got := strings.Join(strings.Fields(string(listWithOnly([]byte(list), "plan"))), " "); got != want {
		t.Errorf("got %s", got)
	}
}
