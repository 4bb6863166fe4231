package tabular

import (
	"strings"
	"testing"
)

func TestOversizedTablesAreRefusedUnread(t *testing.T) {
	// The long ones start with a fault, which reading them would report instead.
	for _, c := range []struct{ text, want string }{
		{"a,b\n1,2\n1,2\n1,2,3\n" + strings.Repeat("1,2\n", 2000), "more than 10 rows"},
		{"{\"a\": oops}\n" + strings.Repeat("{\"a\": 1}\n", 11), "more than 10 rows"},
		{strings.Repeat("a,", MaxColumns) + "b\n" + strings.Repeat("1,", MaxColumns) + "2\n", "more than 5000 columns"},
		{strings.Repeat("a;", headBytes) + "b\n1\n", "more than 5000 columns"},
	} {
		if _, err := Parse("t", []byte(c.text), Options{MaxRows: 10}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q gives %.200v, want %s", c.text, err, c.want)
		}
	}
	if _, err := Parse("t", []byte("a,b\n1,2"+strings.Repeat("\n", 2000)), Options{MaxRows: 10}); err != nil {
		t.Errorf("blank lines count as rows: %v", err)
	}
}
