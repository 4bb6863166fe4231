package shell

import (
	"strings"
	"testing"
)

// launched gives the arguments of each "run" command, with ? for the mark of what is unknown.
func launched(t testing.TB, options Options, scripts ...Script) string {
	t.Helper()
	trace, err := Follow(scripts, options)
	if err != nil {
		return err.Error()
	}
	var runs []string
	for _, command := range trace.Commands {
		if _, args, ok := strings.Cut(" "+strings.Join(command.Words, " ")+" ", " run "); ok {
			runs = append(runs, strings.TrimSpace(strings.ReplaceAll(args, Unknown, "?")))
		}
	}
	return strings.Join(runs, "; ")
}

var cases = []struct{ script, want string }{
	{`A=2; B=${C:-4}; : ${D:=5}; run $A "$B" ${D} ${A:+x} ${E:+y}`, "2 4 5 x"},
	{`A=$1; A=${A:-3}; run $A $2 "$@" $HOME`, "3 ? ?"},
	{`A=3; let B=A*2 "C = B + 1"; ((D = 2 ** A)); ((A++)); run $((A * $B / 5)) $C $D $[A > 1 ? 7 : 8] $((A / 0)) $((NONE + 1))`, "4 7 8 7 ? ?"},
	{`A=(--a 1); A+=("--b 2" --c); S="--d"; S+=" 4"; run "${A[@]}" $S ${#A[@]} ${A[1]}`, "--a 1 --b 2 --c --d 4 4 1"},
	{`declare -A L=([small]=2 [big]=9); L[tiny]=1; K=big; run ${L[$K]} ${L[tiny]} ${L[none]}`, "9 1 ?"},
	{`M=Llama-7B; run ${M#*-} ${M,,} ${M/7/13} ${M:0:2} ${#M} ${NONE%x}`, "7B llama-7b Llama-13B Ll 8 ?"},
	{"F=\"\\\n --a 1 \\\n --b 'x' \"\nrun $F \\\n --c", "--a 1 --b x --c"},
	{`S=7; if [ $S -gt 8 ]; then N=1; elif [[ $S == 7* && -z $X ]]; then N=2; else N=3; fi; run $N`, "2"},
	{`S=b; case $S in a) N=1;; b|c) N=2;; *) exit 1;; esac; [ "$S" = b -a 1 -eq 1 ] && M=1 || M=2; run $N $M`, "2 1"},
	{`if false; then F="--fp8"; fi; G="$G --a"; run $F $G`, "--a"},
	{`f() { local N=$1; shift; run $N "$@"; }; N=1; f 2 3; run $N`, "2 3; 1"},
	{`for n in 1 2 3; do [ $n = 2 ] && continue; run $n; done; for ((i = 0; i < 2; i++)); do S+=x; done; run $S`, "1; 3; xx"},
	{`N=1; while [[ $# -gt 0 ]]; do N=$2; shift; done; while getopts n: o; do N=$OPTARG; done; run $N`, "1"},
	{`N=2; C="run --a $N > log"; echo $C; eval $C; srun bash -c "N=3; run \$N $N"; (N=9); run $N`, "--a 2; 3 2; 2"},
	{`A=(--a 1 --b); B=1; printf -v B %d 2; sh -c "cd x; run ${A[*]} $B"`, "--a 1 --b ?"},
	{"N=2\ncat <<E | sbatch\n#!/bin/bash\nrun $N\nE", "2"},
	{`run 1; exit; run 2`, "1"},
	{`usage() { echo "$0 DATA"; exit 1; }; [ $# -lt 1 ] && usage; if true; then run $1; exit; fi; run 2`, "?"},

	// What only a run could know is marked, and no more than that.
	{"A=$(nproc); B=`id`; read C; run $A ${B:-1} $C $((A * 2))", "? ? ? ?"},
	{`F="--a 1"; N=1; if [ -f x ]; then F="$F --b 2"; N=2; M=5; else M=5; fi; run $F --n $N --m $M`, "--a 1 --b? 2? --n 1? 2? --m 5"},
	{`N=1; if ! which python; then N=2; exit 1; fi; cd x || exit; run $N`, "1"},
	{`N=0; for f in $(ls); do N=$((N + 1)); done; run $N`, "0? 1? ?"},

	{`A=x; while :; do A=$A$A; done`, "too complex to evaluate"},
	{`f() { f; f; }; f`, "too complex to evaluate"},
	{`A='eval $A'; eval $A`, "too complex to evaluate"},
	{`A=A+A; run $((A))`, "too complex to evaluate"},
	{"A=1\nif true; then", "a.sh:2: cannot be read as a Bash script"},
	{strings.Repeat("(", maxBytes), "cannot be read"},
}

func TestFollow(t *testing.T) {
	for _, c := range cases {
		got := launched(t, Options{}, Script{"a.sh", c.script})
		if isError := strings.HasPrefix(got, "a.sh"); got != c.want && (!isError || !strings.Contains(got, c.want)) {
			t.Errorf("%.200s\n got %q\nwant %q", c.script, got, c.want)
		}
	}
}

func TestScriptsCallOneAnother(t *testing.T) {
	shape := Script{"conf/shape.sh", `L=${L:-4}`}
	train := Script{"train.sh", `source $(dirname $0)/conf/shape.sh; run $L ${TP:-1} $1`}
	submit := Script{"submit.sh", `L=8; TP=2 bash ./train.sh big`}
	if got := launched(t, Options{}, shape, train, submit); got != "8 2 big" {
		t.Errorf("got %q", got)
	}
}

func TestCautionDoubtsTheEnvironment(t *testing.T) {
	script := Script{"a.sh", `A=${A:-1}; B=1; [ "$X" = y ] && B=2; . ./site.sh; run $A $B ${C:-3}`}
	if got := launched(t, Options{}, script); got != "1 1 3" {
		t.Errorf("trusting, got %q", got)
	}
	if got := launched(t, Options{Cautious: true}, script); got != "1 1? 2? ?" {
		t.Errorf("cautious, got %q", got)
	}
}

func FuzzFollow(f *testing.F) {
	for _, c := range cases {
		if c.want != "too complex to evaluate" && len(c.script) < 1000 {
			f.Add(c.script)
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		first := launched(t, Options{}, Script{"a.sh", script})
		if second := launched(t, Options{}, Script{"a.sh", script}); first != second {
			t.Errorf("%q and then %q", first, second)
		}
	})
}
