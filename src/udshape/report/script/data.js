// The page's data. contents.py says what they hold.
import { unpacked } from "components/page.js";

export const data = await unpacked();
export const { corpora } = data;
