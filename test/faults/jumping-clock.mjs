// Preloaded into the bot. Each SIGUSR2 moves its wall clock to the next of these offsets from the true time.
const YEAR = 365 * 24 * 3600 * 1000;
const offsets = [0, YEAR, -YEAR, 0];
const trueNow = Date.now;

Date.now = () => trueNow() + offsets[0];
process.on("SIGUSR2", () => offsets.shift());
