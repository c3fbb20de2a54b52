"""CUDA operators for StyleGAN2/3, DirectVoxGO and neighbourhood attention."""
