/* The kernel that this machine is running. */
#pragma once

#include "base/address.h"
#include "base/build_id.h"
#include "base/cursor.h"

/* An ID's size is 0 if it cannot be had. */
struct hl_build_id hl_running_kernel_id(void);
/* `name` is as in /proc/modules. */
struct hl_build_id hl_running_module_id(const char *name);
/* This process's vDSO, which lasts as long as the process. Empty if it has none. */
struct hl_bytes hl_running_vdso(void);
