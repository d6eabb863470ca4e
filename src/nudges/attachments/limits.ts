export const MIB = 2 ** 20;

export const MAX_FILES = 10;
export const MAX_FILE_BYTES = 15 * MIB;

/** For each token, so that one sender's files never crowd out another's. */
export const MAX_STORED_BYTES = 200 * MIB;
