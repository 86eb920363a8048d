// Each running query holds a pool thread, and with Node's usual four a few long ones would stop every other job.
// The size is read when the pool is first used. On Windows it cannot be set from inside the process.
if (process.platform !== 'win32') process.env.UV_THREADPOOL_SIZE ??= '16';
