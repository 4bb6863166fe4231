package kineto

import "testing"

func TestCommunicationKernelsAndTheirOperations(t *testing.T) {
	for name, want := range map[string]string{
		"void flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<(Pattern)1>(Params)": "allreduce",
		"void flashinfer::trtllm_mnnvl_allreduce::twoshotAllreduceKernel<(unsigned char)4>()":                   "allreduce",
		"void (anonymous namespace)::all_reduce_one_shot_push_kernel<__half, 4u>(Data)":                         "allreduce",
		"quickreduce::allreduce_prototype_twoshot<Codec>":                                                       "allreduce",
		"ncclSymkDevKernel_AllReduce_RSxLD_AGxST_sum_bf16(Args)":                                                "allreduce",
		"ncclSymkDevKernel_AllReduce_RSxLDMC_AGxSTMC_sum_bf16(Args)":                                            "allreduce",
		"_ZN5aiter33reduce_scatter_cross_device_storeIDF16bLi4EEEv":                                             "reducescatter",
		"userbuffers_fp16_sum_inplace_gpu_rr_rs":                                                                "reducescatter",
		"void hybrid_ep::device_sync_kernel(int*)":                                                              "alltoall",
		"EpCombineIntraNodeKernel_bf16":                                                                         "alltoall",
		"mscclKernel_Sum_half_Simple_false":                                                                     unknownOp,
		"c10d::symmetric_memory::barrier_kernel(int)":                                                           unknownOp,
	} {
		if k := newKernel(name, gpuKernel); k.Class != Communicates || k.likelyOp() != want {
			t.Errorf("%s is of class %d and runs %s, want %s", name, k.Class, k.likelyOp(), want)
		}
	}
}

func TestKernelsThatOnlyMentionACollectiveCompute(t *testing.T) {
	for _, name := range []string{
		"triton_poi_fused_all_reduce_0", "triton_red_fused_add_one_shot_all_reduce_1", "small_reduce_kernel", "SMALL_GATHER", "all_gather_matmul_kernel",
		"void softmax<Allreduce<4> >(AllReduceParams)", "void trtllm_mnnvl_allreduce::rmsNormLamport<float>()", "void unpermute(hybrid_ep::combine_kernel_param_t)",
	} {
		if got := newKernel(name, gpuKernel).Class; got != Computes {
			t.Errorf("%s is of class %d", name, got)
		}
	}
}

func TestKernelsThatCopy(t *testing.T) {
	for _, name := range []string{"CopyHostToDevice", "CopyDeviceToDevice.kd"} {
		if got := newKernel(name, gpuKernel).Class; got != Copies {
			t.Errorf("%s is of class %d", name, got)
		}
	}
}
