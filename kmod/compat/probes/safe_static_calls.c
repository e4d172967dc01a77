// SPDX-License-Identifier: GPL-2.0-only
/*
 * A private function may lack the landing pad and the type hash that checks of indirect calls
 * look for. Only x86 patches a static call into a direct one. arm64's trampoline, which exists
 * with CFI alone, ends in "br x16": that skips the type check, but not BTI's.
 */
#if defined(CONFIG_ARM64_BTI_KERNEL) || \
	(!defined(CONFIG_HAVE_STATIC_CALL) && (defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)))
#error a static call to a private function may fault
#endif
