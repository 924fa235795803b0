#include "record/files/saver.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/queue.h>

#include "base/file.h"
#include "binary/kernel/running.h"

struct job {
	STAILQ_ENTRY(job) link;
	struct hl_store_item item;
	int fd;
	char path[];
};

struct hl_saver {
	struct hl_store *store;
	const struct hl_notifier *notifier;
	pthread_t thread;
	bool has_warned; /* the thread's own */

	pthread_mutex_t lock;
	pthread_cond_t changed;
	STAILQ_HEAD(, job) jobs;
	bool is_closing;
};

static struct hl_error *save(const struct hl_store *store, const struct job *job)
{
	if (job->item.kind == HL_STORE_KALLSYMS)
		return hl_store_add_kallsyms(store);
	if (job->item.kind == HL_STORE_VDSO)
		return hl_store_add_bytes(store, &job->item, hl_running_vdso());
	HL_TRY(hl_store_add_file(store, &job->item, job->fd));
	if (job->item.kind == HL_STORE_ELF)
		hl_store_add_linked_debug_file(store, &job->item, job->fd);
	return NULL;
}

/* NULL once there are no more and none will come. */
static struct job *await_job(struct hl_saver *saver)
{
	pthread_mutex_lock(&saver->lock);
	while (STAILQ_EMPTY(&saver->jobs) && !saver->is_closing)
		pthread_cond_wait(&saver->changed, &saver->lock);
	struct job *job = STAILQ_FIRST(&saver->jobs);
	if (job)
		STAILQ_REMOVE_HEAD(&saver->jobs, link);
	pthread_mutex_unlock(&saver->lock);
	return job;
}

static void *work(void *context)
{
	struct hl_saver *saver = context;
	for (struct job *job; (job = await_job(saver)); free(job)) {
		HL_OWNED(hl_error) *error = save(saver->store, job);
		hl_close_fd(&job->fd);
		if (error && !saver->has_warned)
			hl_warn(saver->notifier,
				"not every file is kept in the store, so names will depend on the originals: "
				"%s",
				error->message);
		saver->has_warned |= error != NULL;
	}
	return NULL;
}

struct hl_error *hl_saver_create(const char *store, const struct hl_notifier *notifier, struct hl_saver **out)
{
	HL_OWNED(hl_store) *opened = NULL;
	HL_TRY(hl_store_create(store, &opened));
	HL_AUTO_FREE struct hl_saver *saver = malloc(sizeof *saver);
	HL_TRY_ALLOC(saver);
	*saver = (struct hl_saver){ .store = opened,
				    .notifier = notifier,
				    .lock = PTHREAD_MUTEX_INITIALIZER,
				    .changed = PTHREAD_COND_INITIALIZER,
				    .jobs = STAILQ_HEAD_INITIALIZER(saver->jobs) };
	int os_error = pthread_create(&saver->thread, NULL, work, saver);
	if (os_error)
		return hl_error_os(os_error, "starting a thread");
	opened = NULL;
	*out = HL_TAKE(saver);
	return NULL;
}

void hl_saver_destroy(struct hl_saver *saver)
{
	if (!saver)
		return;
	pthread_mutex_lock(&saver->lock);
	saver->is_closing = true;
	pthread_cond_signal(&saver->changed);
	pthread_mutex_unlock(&saver->lock);
	pthread_join(saver->thread, NULL);
	hl_store_destroy(saver->store);
	free(saver);
}

const struct hl_store *hl_saver_store(const struct hl_saver *saver)
{
	return saver->store;
}

void hl_saver_add(struct hl_saver *saver, const struct hl_store_item *item, int fd)
{
	size_t path_size = strlen(item->path) + 1;
	struct job *job = malloc(sizeof *job + path_size);
	if (!job) {
		hl_warn_error(saver->notifier, hl_error_nomem());
		return;
	}
	*job = (struct job){ .item = *item, .fd = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0) };
	job->item.path = memcpy(job->path, item->path, path_size);
	pthread_mutex_lock(&saver->lock);
	STAILQ_INSERT_TAIL(&saver->jobs, job, link);
	pthread_cond_signal(&saver->changed);
	pthread_mutex_unlock(&saver->lock);
}
