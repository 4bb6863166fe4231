package benchmark

import (
	"fmt"
	"math/rand"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
)

// Keys that are chosen from the data must be chosen alike from the little of it that is published.
// enginetest.Run checks that, here for random mixtures of keys.
func TestAnyKeysGiveAnErrorOrTheSameReportWhenPublished(t *testing.T) {
	inputs := []struct {
		content string
		columns []string
	}{
		{ncclLog("p", 0, 2) + ncclLog("q", 3), []string{"test", "size", "busbw", "time", "ranks"}},
		{oldNCCL, []string{"test", "size", "busbw"}},
		{goTest, []string{"name", "size", "ns/op", "procs", "family"}},
		{gbench, []string{"name", "arg0", "k", "cpu_time", "family"}},
		{pytest, []string{"name", "n", "time", "group"}},
		{hyperfine, []string{"command", "level", "time"}},
		{"c,g,n,m,a,b\nk,x,1,1,2.5,3\nk,y,1,1,,0\nk,x,2,2,-1,4\nk,,2,2,7,4\nk,y,0,0,7,4\n", []string{"c", "g", "n", "m", "a", "b"}},
	}
	random, worked := rand.New(rand.NewSource(1)), 0
	one := func(choices ...string) string { return choices[random.Intn(len(choices))] }
	const tries = 1000
	for range tries {
		in := inputs[random.Intn(len(inputs))]
		column := func() string { return one(append([]string{"file"}, in.columns...)...) }
		body := one("data = 'f'", "data = ['f', 'g']", "data = { baseline = 'f', g = 'g' }", "data = '*'\nlatest = 2") + "\n"
		for _, key := range []string{
			fmt.Sprintf("x = '%s'", column()), fmt.Sprintf("y = '%s'", column()),
			fmt.Sprintf("series = { a = '`%s` + `%s`', b = '%s' }", column(), column(), column()),
			fmt.Sprintf("series_by = '%s'", one(column(), "")), fmt.Sprintf("group_by = '%s'", column()),
			fmt.Sprintf("derive = { %s = '`%s` * 2' }", one("d", "n", "time", "file", "test"), column()),
			fmt.Sprintf("where = { '%s' = %s }", column(), one("{ min = 1 }", "['g', 'x', 'p', 'a', 1]")),
			"baseline = '" + one("a", "f", "p", "x") + "'", "aggregate = '" + one("mean", "sum") + "'",
			"compare_as = 'time_saved'", "x_scale = 'log'", "y_scale = 'log'",
		} {
			if random.Intn(5) == 0 {
				body += key + "\n"
			}
		}
		files := engine.Memory{"f": []byte(in.content), "g": []byte(strings.ReplaceAll(in.content, "2", one("2", "5")))}
		if _, err := enginetest.Try(Engine, body, files); err == nil {
			worked++
			t.Run("", func(t *testing.T) {
				t.Logf("%.30q\n%s", in.content, body)
				enginetest.Run(t, Engine, body, files)
			})
		}
	}
	if worked < tries/4 {
		t.Errorf("only %d of %d mixtures were valid", worked, tries)
	}
}
