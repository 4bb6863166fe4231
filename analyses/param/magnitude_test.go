package param

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/units"
)

func TestMagnitudes(t *testing.T) {
	length, batch := Spec{Kind: Int, Binary: true}, Spec{Kind: Int}
	tokens, memory := Spec{Kind: Float, Unit: units.Compact}, Spec{Kind: Float, Unit: "GiB"}
	for _, c := range []struct {
		spec       Spec
		text, want string
	}{
		{length, "8k", "8192"}, {length, "1M", "1048576"}, {length, "0.5K", "512"}, {batch, "2Ki", "2048"},
		{batch, "2k", "may mean 2000 or 2048"}, {batch, "1.1k", "1100"}, {batch, "8x", "a whole number"},
		{tokens, "15T", "1.5e+13"}, {tokens, "15.6 T", "1.56e+13"}, {tokens, "300B", "3e+11"}, {tokens, "5m", "a finite number"},
		{memory, "80G", "a plain number, in GiB"},
	} {
		value, err := c.spec.Check(ParseValue(&c.spec, c.text))
		if err == nil && fmt.Sprint(value) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, %v; want %s", c.text, value, err, c.want)
		}
	}
}
