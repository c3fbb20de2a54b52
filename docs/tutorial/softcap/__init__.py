from softcap.ops import softcap as softcap
