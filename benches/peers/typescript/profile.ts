// hubid_get_profile: one upstream request, cut down to a typed result.
import { variable } from "./settings.ts";

export interface ProfileArguments {
  user_id?: number;
}

interface Profile {
  id: number;
  name: string;
  first: string;
  last: string;
  url: string;
  location: string;
  picture: string;
  status: string;
  principal: "agent";
  email: string;
  ven_balance: number;
  memberships: string[];
  statusInfo: { message: string; timestamp: string };
  is_merchant: boolean;
}

interface UpstreamUser extends Omit<Profile, "picture" | "principal" | "ven_balance"> {
  picture: { thumbnail: string };
  ven_balance: { balance: number };
}

const ownProfile = `${variable("HUBID_URL")}/user`;
const headers = {
  accept: "application/json",
  authorization: `Bearer ${variable("HUBID_JWT")}`,
  "private-key": variable("HUBID_PRIVATE_KEY"),
};

/** Fetches the caller's profile, or that of `user_id`. Node's fetch pools its connections. */
export async function getProfile({ user_id }: ProfileArguments): Promise<Profile> {
  const reply = await fetch(user_id === undefined ? ownProfile : `${ownProfile}/${user_id}`, { headers });
  if (!reply.ok) throw new Error(`HubID answered ${reply.status}`);
  const { data } = (await reply.json()) as { data: UpstreamUser };
  return {
    id: data.id,
    name: data.name,
    first: data.first,
    last: data.last,
    url: data.url,
    location: data.location,
    picture: data.picture.thumbnail,
    status: data.status,
    principal: "agent",
    email: data.email,
    ven_balance: data.ven_balance.balance,
    memberships: data.memberships,
    statusInfo: { message: data.statusInfo.message, timestamp: data.statusInfo.timestamp },
    is_merchant: data.is_merchant,
  };
}
