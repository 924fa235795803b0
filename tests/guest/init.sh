#!/bin/busybox sh
# shellcheck shell=dash
# The guest's only job. Each step leaves NAME.out, NAME.err and NAME.status in /out for the tests to read.
/bin/busybox --install -s /bin
export PATH=/bin HOME=/tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tracefs tracefs /sys/kernel/tracing
cd /out || exit

step() {
	name=$1
	shift
	"$@" >"$name.out" 2>"$name.err"
	echo $? >"$name.status"
}

while read -r module; do insmod "$module"; done </modules.list
echo 64M >/sys/block/zram0/disksize
echo hello >/tmp/greeting
write_pages="dd if=/bin/hotline of=/dev/zram0 bs=8192 count=3 oflag=direct"
read_greeting="dd if=/tmp/greeting of=/dev/null bs=1234 count=1"

# The debug files are not in their place yet, so these have only kallsyms and the module's symbols.
# shellcheck disable=SC2016,SC2086
{
	step plain hotline probe 'vfs_read size=%dx:u64' 'vfs_read%return $retval:s64' -- $read_greeting
	step no-dwarf hotline probe 'vfs_read count'
	step latency hotline probe -m zram --latency zram_submit_bio -- $write_pages
	step kcore hotline record --kcore -e cpu-clock -F 499 --call-graph fp -o /tmp/kcore.data -- \
		dd if=/dev/urandom of=/dev/zram0 bs=1M count=8 oflag=direct
	step kcore-report hotline report -i /tmp/kcore.data --stdio --no-children -g none
	step kcore-annotate hotline annotate -i /tmp/kcore.data --stdio chacha_permute

	mv /debug /usr/lib/debug
	step add hotline probe 'do_sys_openat2 dfd filename:ustring how->flags pid_max'
	step add-module hotline probe -m zram 'zram_submit_bio bio->bi_iter.bi_size zram_major'
	step list hotline probe -l
	step record hotline record -e 'probe:*' -o /tmp/probes.data -- $write_pages
	step script hotline script -i /tmp/probes.data
	step delete hotline probe -d '*'
}
cat /proc/sys/kernel/pid_max >pid_max
cat /proc/devices >devices
cat /sys/kernel/tracing/kprobe_events >left

cd / && mount -o remount,ro /
poweroff -f
