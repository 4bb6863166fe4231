//go:build !wasip1

package job

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	model "github.com/shardbook/shardbook/analyses/plan"
)

var (
	// gpuRequest matches Slurm's "gpu:8" and "gpu:h100:8" among other resources, or a bare "h100:8" or "8".
	gpuRequest = regexp.MustCompile(`^(?:(?:.*,)?gpu:)?(?:[\w.-]+:)?(\d+)(?:,|$)`)
	gpuName    = regexp.MustCompile(`(?:^|[^a-z])((?:gb|gh|[abhlv]|mi)\d{2,3}[sx]?)(?:[^\d]|$)`)
)

// cluster takes the size from the launcher or, where that is not known, from Slurm. A size that
// only a run can know is left out, since a plan can be made for any size.
func (t *translator) cluster() {
	t.firstKnown("nodes", t.stated, "nnodes", "num_nodes", "trainer.num_nodes", "actor_num_nodes", "nodes", "slurm:nodes")
	t.firstKnown("gpus_per_node", t.gpuCount,
		"nproc_per_node", "num_gpus", "trainer.devices", "trainer.gpus", "actor_num_gpus_per_node", "gpus_per_node", "gres", "slurm:gpus_per_node", "slurm:gres")
	if t.size("gpus_per_node") == 0 && !t.settings.hasAny("nproc_per_node") { // then srun starts a task for each GPU
		t.firstKnown("gpus_per_node", func(names ...string) any {
			return either(t.number(0, names...) > 1, t.stated(names...), nil)
		}, "ntasks_per_node", "slurm:ntasks_per_node")
	}
	t.firstKnown(totalGPUs, t.stated, "world_size", "np", "slurm:gpus")
	if t.size("nodes") == 0 && t.size(totalGPUs) == 0 && t.settings.hasAny("nproc_per_node") && !t.settings.hasAny("nnodes", "slurm:nodes") {
		t.put("nodes", 1, Default, "torchrun's default")
	}
	// The count of ranks is the most reliable, since a run may leave GPUs idle.
	if nodes, gpus := t.size("nodes"), t.size(totalGPUs); nodes > 0 && gpus > 0 && nodes*t.size("gpus_per_node") != gpus {
		if origin := t.Origins[totalGPUs]; gpus%nodes == 0 && t.size("gpus_per_node") == 0 {
			t.put("gpus_per_node", gpus/nodes, origin.Basis, origin.Source)
		} else {
			t.Keys = t.Keys.Without("nodes")
		}
	}
	if asked := t.settings["slurm:nodes"]; t.size("nodes") > 0 && asked.first() != strconv.Itoa(t.size("nodes")) && gpuRequest.MatchString(asked.first()) {
		t.Doubts = append(t.Doubts, t.Origins["nodes"].Source+" and "+asked.source()+" disagree, and the first is used.")
	}
	t.gpu()
}

func (t *translator) firstKnown(key string, read func(...string) any, names ...string) {
	for _, name := range names {
		var value any
		origin := t.trace(func() { value = read(name) })
		if size, _ := value.(int); size > 0 && origin.Basis == Stated {
			t.put(key, size, Stated, origin.Source)
			return
		}
	}
}

func (t *translator) gpuCount(names ...string) any {
	match := gpuRequest.FindStringSubmatch(t.text(names...))
	if match == nil {
		return nil
	}
	count, _ := strconv.Atoi(match[1]) // 0 or far too large if it overflows
	return count
}

// gpu takes the kind of GPU from a Slurm request that names one.
func (t *translator) gpu() {
	for _, name := range []string{"slurm:gres", "slurm:gpus_per_node", "slurm:gpus", "slurm:constraint"} {
		s := t.settings[name]
		request := strings.ToLower(s.first())
		match := gpuName.FindStringSubmatch(request)
		if match == nil || strings.Contains(request, "|") {
			continue
		}
		kinds := slices.DeleteFunc(model.GPUNames(), func(kind string) bool { return kind != match[1] && !strings.HasPrefix(kind, match[1]+"-") })
		sized := slices.IndexFunc(kinds, func(kind string) bool {
			_, memory, _ := strings.Cut(strings.TrimSuffix(kind, "gb"), "-")
			return strings.Contains(request, memory)
		})
		switch {
		case len(kinds) == 0:
			t.Doubts = append(t.Doubts, s.source()+" asks for a GPU that is not built in; describe it with the gpu_ keys.")
		case len(kinds) == 1 || sized >= 0:
			t.put("gpu", kinds[max(0, sized)], Stated, s.source())
		default:
			t.put("gpu", kinds[len(kinds)-1], Assumed, s.source()+" does not give the memory")
		}
		return
	}
}

// slurmVariables gives the variables that Slurm would set from the #SBATCH lines.
func slurmVariables(slurm settings) map[string]string {
	t := &translator{Job: &Job{Origins: map[string]Origin{}}, settings: slurm}
	t.firstKnown("nodes", t.stated, "slurm:nodes")
	t.firstKnown("gpus_per_node", t.gpuCount, "slurm:gpus_per_node", "slurm:gres")
	t.firstKnown("tasks_per_node", t.stated, "slurm:ntasks_per_node")
	t.firstKnown("tasks", t.stated, "slurm:ntasks")
	nodes, gpus, perNode, tasks := t.size("nodes"), t.size("gpus_per_node"), t.size("tasks_per_node"), t.size("tasks")
	if tasks == 0 {
		tasks = nodes * perNode
	}
	variables := map[string]string{}
	for name, value := range map[string]int{
		"NNODES": nodes, "JOB_NUM_NODES": nodes, "GPUS_ON_NODE": gpus, "GPUS_PER_NODE": gpus, "NTASKS_PER_NODE": perNode, "NTASKS": tasks, "NPROCS": tasks,
	} {
		if value > 0 {
			variables["SLURM_"+name] = strconv.Itoa(value)
		}
	}
	return variables
}
