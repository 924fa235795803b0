/* Stacks that are hard to unwind. Usage: shapes NAME MILLISECONDS. Each is main > NAME > ... > leaf. */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "../spin.h"

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define CALL(call) (call, ({ NO_TAIL_CALL(); }))

static long ms;
static const char *program;

NOINLINE void leaf(void)
{
	inl(ms);
}

NOINLINE void plain(void)
{
	CALL(leaf());
}

NOINLINE _Noreturn void never_returns(void)
{
	leaf();
	exit(0);
}

NOINLINE void ends_in_call(void)
{
	never_returns();
}

NOINLINE void handler(int signal)
{
	CALL(leaf());
}

NOINLINE void signalled(void)
{
	signal(SIGUSR1, handler);
	CALL(raise(SIGUSR1));
}

NOINLINE void on_other_stack(void)
{
	stack_t stack = { .ss_sp = malloc(1 << 16), .ss_size = 1 << 16 };
	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK }, NULL);
	CALL(raise(SIGUSR1));
}

NOINLINE void realigned(void)
{
	_Alignas(64) char aligned[64];
	char *dynamic = alloca((size_t)ms + 16);
	KEEP(aligned);
	KEEP(dynamic);
	CALL(leaf());
}

NOINLINE void large_frame(void)
{
	char buffer[24 << 10];
	memset(buffer, 1, sizeof buffer);
	KEEP(buffer);
	CALL(leaf());
}

NOINLINE void unwritten_frame(void)
{
	char buffer[24 << 10];
	KEEP(buffer);
	CALL(leaf());
}

NOINLINE void recurse(int depth)
{
	char buffer[160];
	memset(buffer, depth, sizeof buffer);
	KEEP(buffer);
	CALL(depth > 1 ? recurse(depth - 1) : leaf());
}

NOINLINE void deep(void)
{
	CALL(recurse(600));
}

NOINLINE void descend(int depth)
{
	char buffer[160];
	for (int i = 0; i < 3000; i++)
		KEEP(buffer);
	if (depth > 1)
		CALL(descend(depth - 1));
}

/* It works at every depth, and between descents it calls something else. */
NOINLINE void deep_again(void)
{
	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		descend(600);
}

NOINLINE void in_vdso(void)
{
	struct timespec now;
	for (long end = cpu_ms() + ms; cpu_ms() < end;) {
		for (int i = 0; i < 20000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

NOINLINE int compare(const void *a, const void *b)
{
	leaf();
	return *(const int *)a - *(const int *)b;
}

NOINLINE void called_back(void)
{
	int numbers[] = { 2, 1 };
	CALL(qsort(numbers, 2, sizeof *numbers, compare));
}

NOINLINE void *thread_main(void *argument)
{
	CALL(leaf());
	return argument;
}

NOINLINE void in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
}

NOINLINE int clone_main(void *argument)
{
	CALL(leaf());
	return 0;
}

NOINLINE void in_clone(void)
{
	static _Alignas(16) char stack[1 << 16];
	waitpid(clone(clone_main, stack + sizeof stack, SIGCHLD, NULL), NULL, 0);
}

NOINLINE void in_child(void)
{
	pid_t child = fork();
	if (child == 0) {
		leaf();
		_exit(0);
	}
	waitpid(child, NULL, 0);
}

NOINLINE void deletes_itself(void)
{
	unlink(program);
	CALL(leaf());
}

static NOINLINE void call_library(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*function)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(library, name);
	printf("%p\n", (void *)function);
	function(leaf);
	dlclose(library);
}

NOINLINE void swaps_library(void)
{
	call_library("./first.so", "in_first");
	CALL(call_library("./second.so", "in_second"));
}

#ifdef __x86_64__
/* As in vfork(), the return address is in a register. Here it is one that the callees save and reuse. */
void return_in_register(void);
__asm__(".globl return_in_register; .type return_in_register, @function; return_in_register:\n"
	".cfi_startproc\n"
	"mov (%rsp), %rax; mov %r12, (%rsp); mov %rax, %r12\n"
	".cfi_register %rip, %r12; .cfi_offset %r12, -8\n"
	"sub $8, %rsp; .cfi_def_cfa_offset 16\n"
	"call reuses_register\n"
	"mov %r12, %rax; mov 8(%rsp), %r12; add $16, %rsp; jmp *%rax\n"
	".cfi_endproc; .size return_in_register, . - return_in_register");

NOINLINE void reuses_register(void)
{
	__asm__ volatile("xor %%r12, %%r12" : : : "r12");
	CALL(leaf());
}

/* Its frame address, the stack pointer plus 16, is given by a needlessly winding expression. */
void by_expression(void);
__asm__(".globl by_expression; .type by_expression, @function; by_expression:\n"
	".cfi_startproc\n"
	"sub $8, %rsp\n"
	".cfi_escape 0x0f, 28, 0x77, 0"		    /* breg7 */
	", 0x33, 0x09, 0xfe, 0x1e, 0x1f"	    /* lit3 const1s(-2) mul neg: 6 */
	", 0x12, 0x35, 0x2b, 0x28, 1, 0, 0x13"	    /* dup lit5 gt bra(past the next) drop */
	", 0x32, 0x24, 0x39, 0x16, 0x1c, 0x20"	    /* lit2 shl lit9 swap minus not: 14 */
	", 0x31, 0x26, 0x23, 9, 0x2f, 0, 0, 0x22\n" /* lit1 shra plus_uconst(9) skip(0) plus */
	"call leaf\n"
	"add $8, %rsp; .cfi_def_cfa %rsp, 8; ret\n"
	".cfi_endproc; .size by_expression, . - by_expression");

static NOINLINE void run_generated(const char *code, size_t size)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CALL(((void (*)(void (*)(void)))memcpy(page, code, size))(leaf));
}

NOINLINE void through_jit(void)
{
	/* push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rdi; leave; ret */
	CALL(run_generated("\x55\x48\x89\xe5\x48\x83\xec\x20\xff\xd7\xc9\xc3", 12));
}

NOINLINE void coroutine_main(void)
{
	CALL(leaf());
}

#ifdef __GLIBC__ /* musl lacks these calls */
NOINLINE void in_coroutine(void)
{
	static char stack[1 << 16];
	ucontext_t caller, coroutine;
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, coroutine_main, 0);
	swapcontext(&caller, &coroutine);
}
#endif

NOINLINE void through_frameless_jit(void)
{
	/* push %rbp; xor %ebp, %ebp; call *%rdi; pop %rbp; ret */
	CALL(run_generated("\x55\x31\xed\xff\xd7\x5d\xc3", 7));
}
#endif

#define SHAPE(name)                      \
	if (strcmp(argv[1], #name) == 0) \
	name()

int main(int argc, char **argv)
{
	program = argv[0];
	ms = atol(argv[2]);
	SHAPE(plain);
	SHAPE(ends_in_call);
	SHAPE(signalled);
	SHAPE(on_other_stack);
	SHAPE(realigned);
	SHAPE(large_frame);
	SHAPE(unwritten_frame);
	SHAPE(deep);
	SHAPE(deep_again);
	SHAPE(in_vdso);
	SHAPE(called_back);
	SHAPE(in_thread);
	SHAPE(in_clone);
	SHAPE(in_child);
	SHAPE(deletes_itself);
	SHAPE(swaps_library);
#ifdef __x86_64__
	SHAPE(return_in_register);
	SHAPE(by_expression);
	SHAPE(through_jit);
#ifdef __GLIBC__
	SHAPE(in_coroutine);
#endif
	SHAPE(through_frameless_jit);
#endif
	return 0;
}
