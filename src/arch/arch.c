#include "arch/arch.h"

#include <fnmatch.h>

#include "base/compiler.h"

/* The first match wins. Each CPU has uname's spellings and perf's own. */
static const struct {
	const char *pattern;
	const struct hl_arch *arch;
} machines[] = {
	{ "x86_64", &hl_arch_x86_64 }, { "amd64", &hl_arch_x86_64 },	 { "i[3-6]86", &hl_arch_i386 },
	{ "x86", &hl_arch_i386 },      { "aarch64*", &hl_arch_aarch64 }, { "arm64", &hl_arch_aarch64 },
	{ "arm*", &hl_arch_arm },      { "s390x", &hl_arch_s390x },	 { "riscv64", &hl_arch_riscv64 },
	{ "ppc64*", &hl_arch_ppc64 },
};

const struct hl_arch *hl_arch_by_name(const char *uname_machine)
{
	for (size_t i = 0; uname_machine && i < HL_COUNT_OF(machines); i++) {
		if (fnmatch(machines[i].pattern, uname_machine, 0) == 0)
			return machines[i].arch;
	}
	return NULL;
}

const struct hl_arch *hl_arch_by_elf_machine(uint16_t elf_machine, unsigned word_size)
{
	for (size_t i = 0; i < HL_COUNT_OF(machines); i++) {
		const struct hl_arch *arch = machines[i].arch;
		if (arch->elf_machine == elf_machine && arch->word_size == word_size)
			return arch;
	}
	return NULL;
}

const struct hl_arch *hl_arch_host(void)
{
#if defined(__x86_64__)
	return &hl_arch_x86_64;
#elif defined(__i386__)
	return &hl_arch_i386;
#elif defined(__aarch64__)
	return &hl_arch_aarch64;
#elif defined(__arm__)
	return &hl_arch_arm;
#elif defined(__s390x__)
	return &hl_arch_s390x;
#elif defined(__riscv) && __riscv_xlen == 64
	return &hl_arch_riscv64;
#elif defined(__powerpc64__)
	return &hl_arch_ppc64;
#else
	return NULL;
#endif
}

const char *hl_arch_perf_reg_name(const struct hl_arch *arch, unsigned perf_number)
{
	return perf_number < arch->reg_count ? arch->regs[perf_number].name : NULL;
}
