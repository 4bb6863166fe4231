package profile

import "testing"

func TestKindOfANameThatMixesWords(t *testing.T) {
	for name, want := range map[string]int{
		"SubTensorOpWithCastTensor1d":                      elementwise,
		"void fast_hadamard_transform_kernel<int>(Params)": otherKind,
		"triton_tem_fused__fused_rms_norm_mm_t":            products,
		"triton_tem_fused__fused_rms_norm__fused_rms_norm_backward_clone_flex_attention_backward_transpose_view_unsqueeze_zeros_29": attention,
		"triton_for_fused_0":                                       optimizer,
		"mfma_moe1_silu_mul_afp4_wfp4_bf16":                        products,
		"aiter::fmoe_bf16_blockscaleFp8_g1u1_silu":                 products,
		"bwd_kernel_dk_dv.kd":                                      attention,
		"void multi_tensor_apply_kernel<CopyFunctor<float> >(int)": elementwise,
	} {
		var k kernel
		k.Name = name
		if got := builtInKind(k, shortName(name)); got != want {
			t.Errorf("%s is of the kind %q, want %q", name, builtInKinds[got].name, builtInKinds[want].name)
		}
	}
}
