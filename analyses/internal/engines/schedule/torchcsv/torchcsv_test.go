package torchcsv

import (
	"reflect"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/schedule"
)

const clean = "0F0,0F1,0I0,0W0,0B1\n1F0,(1F1;1B0)OVERLAP_F_B,1B1\n"

var spellings = map[string]string{
	"clean":           clean,
	"padding":         "\n 0F0 ,,0F1,0I0,0W0,0B1,,\n,,,,\n\n,1F0,( 1F1 ; 1B0 )OVERLAP_F_B,1B1",
	"tabs":            strings.ReplaceAll(clean, ",", "\t"),
	"semicolons":      "0F0;0F1;0I0;0W0;0B1\n1F0;\"(1F1;1B0)OVERLAP_F_B\";1B1;;\n",
	"quotes":          `"0F0","0F1","","0I0","0W0","0B1"` + "\n" + `"1F0","(1F1;1B0)OVERLAP_F_B","1B1"`,
	"lower case":      strings.ToLower(clean),
	"backward first":  strings.Replace(clean, "1F1;1B0", "1B0;1F1", 1),
	"letters of 2024": "0F0,0F1,0B0,0W0,0BW1\n1F0,(1F1;1BW0)OVERLAP_F_B,1BW1\n",
	"communication":   "0UNSHARD,0F0,0SEND_F0,0F1,0RECV_B0,0I0,0W0,0B1,0REDUCE_GRAD,0RESHARD\n1RECV_F0,1F0,(1F1;1B0)OVERLAP_F_B,1SEND_B0,1B1\n",
}

func TestSpellingsOfOneSchedule(t *testing.T) {
	for name, text := range spellings {
		if s, err := Read("a.csv", text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := string(Write(s)); got != clean || !s.Split || s.Stages != 2 || s.Microbatches != 2 {
			t.Errorf("%s: read as %q, %+v", name, got, s)
		}
	}
}

var faults = map[string]string{
	"":                          "a.csv: holds no schedule",
	"rank,step\n0F0,0B0":        `a.csv:1: row 1, column 1: "rank" is not an action`,
	"0F0,0B0\n\n1F0,,1X0":       `a.csv:3: row 3, column 3: "1X0" is not`,
	"0F0,0B":                    `column 2: "0B" is not`,
	"0F0,0B0,0UNSHARD1":         `column 3: "0UNSHARD1" is not`,
	"0F99999999999":             "column 1",
	"0F0,0B0\n1UNSHARD":         "a.csv:2: row 2, column 1: this device only communicates",
	"0F0,,0SEND_F0,0B0,0F0":     "a.csv:1: row 1, column 5: 0F0 appears twice",
	"0F0\n0B0":                  "a.csv:2: row 2, column 1: 0B0 is on device 1",
	"0F0,0B0,0I0,0W0":           "column 3: 0I0 repeats work",
	"0F0,0BW0,0W0":              "column 3: 0W0 repeats work",
	"0F0,0I0":                   "0W0 is missing",
	"0F0,0B0,0F1":               "0B1 is missing",
	"0F0,0B0\n2F0,2B0":          "1F0 is missing",
	"(0F0;0F1)OVERLAP_F_B":      "must pair a forward",
	"(0F0;0SEND_F0)OVERLAP_F_B": "is not an action",
	"0F0,60000F2147483647":      "column 2: 60000F2147483647 implies more",
	"2000000000F0":              "limit of 65536 stages",
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	for text, want := range faults {
		if _, err := Read("a.csv", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Read("a.csv", strings.Repeat("0F0\n", schedule.MaxDevices+1)); err == nil || !strings.Contains(err.Error(), "limit of 4096 devices") {
		t.Errorf("too many rows: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Read("a.csv", text)
		if err != nil {
			return
		}
		if again, err := Read("a.csv", string(Write(s))); err != nil || !reflect.DeepEqual(again, s) {
			t.Fatalf("written and read again, it is %v, %v", again, err)
		}
		if timeline, err := s.Simulate(schedule.Times{Forward: 1, Backward: 2, InputGradient: 1, WeightGradient: 1}); err == nil && len(timeline.CriticalPath()) == 0 {
			t.Fatal("no critical path")
		}
	})
}
