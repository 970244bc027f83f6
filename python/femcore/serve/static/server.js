/** Posts a raw body. A refusal throws an error that gives its cause. */
export async function post(path, body) {
  let response;
  try {
    response = await fetch(path, { method: "POST", body });
  } catch {
    throw new Error("femcore did not answer. Check that “femcore serve” is still running");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}
