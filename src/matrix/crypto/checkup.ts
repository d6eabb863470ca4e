import { NO_DEVICE } from "../wire/poster.ts";
import { readDevice } from "./device-record.ts";
import type { OwnDevice } from "./identity.ts";
import { CLIENT_API } from "./request.ts";
import { NOT_PUSHED, PROBLEMS, readOnServer, type Standing } from "./standing.ts";

export interface KeyReport {
  /** `pending`: the bot's next start uploads the keys. */
  state: Standing | "pending" | "off";
  /** What is wrong and what to do about it. */
  problem?: string;
}

interface Subject extends Omit<OwnDevice, "deviceId"> {
  deviceId: string | undefined;
  /** False for an access token, whose device is given. */
  makesOwnDevice: boolean;
  isSender: boolean;
}

/** The standing of the bot's device, from public keys alone: the engine belongs to the running bot. */
export async function checkKeys(subject: Subject): Promise<KeyReport> {
  const { db, userId, deviceId, request } = subject;
  if (!deviceId && !subject.makesOwnDevice) {
    const next = "Give it a password, or the token of an ordinary login.";
    return { state: "off", problem: `The bot cannot use encrypted rooms: ${NO_DEVICE}. ${next}` };
  }
  const answer = await request("POST", `${CLIENT_API}/keys/query`, { device_keys: { [userId]: [] } });
  const { device, hasIdentity, signed } = readOnServer(answer, userId, deviceId ?? "");
  const record = readDevice(db);
  // Stored keys may include those of the identity; an empty data folder cannot.
  if (!device) return hasIdentity && !record ? standing("unsigned") : { state: "pending" };

  const key = `ed25519:${deviceId}`;
  const replaced = record?.published && JSON.parse(record.published).keys[key] !== device.keys[key];
  if (!record || record.device !== deviceId || replaced) return standing("foreign");
  if (subject.isSender && !record.keys_pushed) return { state: "off", problem: NOT_PUSHED };
  return standing(signed ? "cross-signed" : "unsigned");
}

function standing(state: Standing): KeyReport {
  return { state, problem: PROBLEMS[state] };
}
