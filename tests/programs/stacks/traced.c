/* Behaviour that a tracer's stops could change. Usage: traced NAME. Each exits with 0 if nothing did. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../spin.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))

static void fail(int line)
{
	fprintf(stderr, "line %d: %m\n", line);
	exit(1);
}

static long wall_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

NOINLINE void leaf(long ms)
{
	inl(ms);
}

/* A thread that is about to block is still running, and so gets stopped. */
static void short_waits(void)
{
	int epoll = epoll_create1(0);
	struct epoll_event event;
	sigset_t none;
	sigemptyset(&none);
	for (int i = 0; i < 1500; i++) {
		CHECK(epoll_pwait2(epoll, &event, 1, &(struct timespec){ 0, 1000 }, NULL) == 0);
		CHECK(sigtimedwait(&none, NULL, &(struct timespec){ 0, 1000 }) < 0 && errno == EAGAIN);
	}
}

/* Signals that the program ignores wake it only when it is traced. They last until the wait is over. */
static void pestered_wait(void)
{
	pid_t pest = fork();
	if (pest == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		while (kill(getppid(), SIGWINCH) == 0)
			usleep(10000);
		_exit(1);
	}
	struct epoll_event event;
	long start = wall_ms();
	CHECK(epoll_wait(epoll_create1(0), &event, 1, 100) == 0);
	CHECK(wall_ms() - start >= 100);
	kill(pest, SIGKILL);
}

static volatile sig_atomic_t handled;

static void count_signal(int signal)
{
	handled++;
}

static void signals(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = count_signal }, NULL);
	for (int i = 0; i < 300; i++)
		raise(SIGALRM);
	CHECK(handled == 300);
	ualarm(20000, 20000);
	struct epoll_event event;
	CHECK(epoll_wait(epoll_create1(0), &event, 1, 60000) < 0 && errno == EINTR && handled > 300);
}

static void long_transfers(void)
{
	enum { SIZE = 8 << 20, ROUNDS = 3 };
	static unsigned numbers[SIZE / sizeof(unsigned)];
	int zero = open("/dev/zero", O_RDONLY);
	for (int i = 0; i < 20; i++)
		CHECK(read(zero, numbers, SIZE) == SIZE);

	int ends[2], status;
	CHECK(pipe(ends) == 0);
	if (fork() == 0) {
		close(ends[1]);
		FILE *input = fdopen(ends[0], "r");
		unsigned count = 0;
		for (unsigned number; fread_unlocked(&number, sizeof number, 1, input); count++)
			CHECK(number == count % (SIZE / sizeof number));
		_exit(count != ROUNDS * (SIZE / sizeof count));
	}
	for (unsigned i = 0; i < SIZE / sizeof i; i++)
		numbers[i] = i;
	for (int i = 0; i < ROUNDS; i++)
		CHECK(write(ends[1], numbers, SIZE) == SIZE);
	close(ends[1]);
	CHECK(wait(&status) > 0 && status == 0);
}

/* Both ends of a socket with a small buffer block many times in each call. */
static void socket_transfers(void)
{
	enum { SIZE = 2 << 20, CALLS = 9 };
	static char sent[SIZE], received[SIZE];
	for (int i = 0; i < SIZE; i++)
		sent[i] = (char)(i % 251);
	int ends[2], status, file = memfd_create("sent", 0);
	CHECK(write(file, sent, SIZE) == SIZE && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	CHECK(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){ 16384 }, sizeof(int)) == 0);
	if (fork() == 0) {
		close(ends[1]);
		for (int i = 0; i < CALLS; i++)
			CHECK(recv(ends[0], received, SIZE, MSG_WAITALL) == SIZE &&
			      !memcmp(sent, received, SIZE));
		_exit(read(ends[0], received, 1) != 0);
	}
	close(ends[0]);
	struct iovec parts[] = {
		{ sent, 1000 }, { sent + 1000, SIZE / 2 - 1000 }, { NULL, 0 }, { sent + SIZE / 2, SIZE / 2 }
	};
	for (int i = 0; i < CALLS / 3; i++) {
		CHECK(writev(ends[1], parts, 4) == SIZE);
		CHECK(sendmsg(ends[1], &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 4 }, 0) == SIZE);
		CHECK(sendfile(ends[1], file, &(off_t){ 0 }, SIZE) == SIZE);
	}
	close(ends[1]);
	CHECK(wait(&status) > 0 && status == 0);
}

/* One write, of more than a pipe holds. Its count and the registers of its arguments go to standard error. */
static void one_long_write(void)
{
	static char bytes[1 << 20];
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (char)(i % 251);
	signal(SIGPIPE, SIG_IGN);
	fprintf(stderr, "pid %d\n", getpid());
	long count = 1, size = sizeof bytes; /* SYS_write */
	char *start = bytes;
	__asm__ volatile("syscall"
			 : "+a"(count), "+S"(start), "+d"(size)
			 : "D"(STDOUT_FILENO)
			 : "rcx", "r11", "memory");
	fprintf(stderr, "wrote %ld from %td of %ld\n", count, start - bytes, size);
}

static void job_control(void)
{
	int ends[2], status;
	char byte;
	CHECK(pipe2(ends, O_NONBLOCK) == 0);
	pid_t child = fork();
	if (child == 0) {
		raise(SIGSTOP);
		_exit(write(ends[1], "", 1) == 1 ? 7 : 1);
	}
	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) &&
	      WSTOPSIG(status) == SIGSTOP);
	leaf(20);
	CHECK(read(ends[0], &byte, 1) < 0);
	kill(child, SIGCONT);
	CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

static void *exec_true(void *unused)
{
	leaf(5);
	execlp("true", "true", NULL);
	exit(1);
}

static void exec_from_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, exec_true, NULL);
	pause();
}

NOINLINE void *short_worker(void *unused)
{
	prctl(PR_SET_NAME, "short");
	leaf(40);
	return unused;
}

NOINLINE void *long_worker(void *unused)
{
	prctl(PR_SET_NAME, "long");
	leaf(120);
	return unused;
}

/* The main thread ends first. */
static void two_workers(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, short_worker, NULL);
	pthread_create(&thread, NULL, long_worker, NULL);
	pthread_exit(NULL);
}

NOINLINE void long_sleep(void)
{
	CHECK(usleep(400000) == 0);
}

NOINLINE void short_sleeps(void)
{
	for (int i = 0; i < 100; i++)
		CHECK(usleep(400) == 0);
}

NOINLINE void *blocked_for_good(void *unused)
{
	pause();
	return unused;
}

static void sleeps(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, blocked_for_good, NULL);
	short_sleeps();
	long_sleep();
	leaf(30);
}

NOINLINE void *spin_for_good(void *unused)
{
	for (;;)
		leaf(1000);
}

/* For attaching to: one thread spins, and the other waits for the end of its input. */
static void serves(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, spin_for_good, NULL);
	int epoll = epoll_create1(0);
	struct epoll_event event = { EPOLLIN };
	CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
	printf("%d\n", getpid());
	fflush(stdout);
	CHECK(epoll_wait(epoll, &event, 1, -1) == 1);
	puts("unharmed");
}

#define CASE(name)                       \
	if (strcmp(argv[1], #name) == 0) \
	return name(), 0

int main(int argc, char **argv)
{
	CASE(short_waits);
	CASE(pestered_wait);
	CASE(signals);
	CASE(long_transfers);
	CASE(socket_transfers);
	CASE(one_long_write);
	CASE(job_control);
	CASE(exec_from_thread);
	CASE(two_workers);
	CASE(sleeps);
	CASE(serves);
	return 2;
}
